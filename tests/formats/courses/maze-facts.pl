% A corner
square(0,0,entrance).
square(1,0,unknown).
square(1,1,unknown).
square(2,1,unknown).
