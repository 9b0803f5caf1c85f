game: beach
description: The first beep places the chest.
length: 8
chest: 5
