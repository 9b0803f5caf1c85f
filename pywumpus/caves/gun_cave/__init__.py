"""The gun cave, where the weapon must be found and reaches one room."""
