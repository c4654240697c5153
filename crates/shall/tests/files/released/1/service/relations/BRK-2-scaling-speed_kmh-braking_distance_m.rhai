// shall relation 1
// requirement: BRK-2
// statement: In `brake`, multiplying `speed_kmh` by 2 multiplies `braking_distance_m` by 4.
// origin: scaling

CREATE(Input(1), draw("brake").including("speed_kmh").within("speed_kmh", 5, 110));
CREATE(Input(2), Input(1).scale("speed_kmh", 2));
IMPLIES(AND(Output(1).ok(), Output(2).ok()), scaled(Output(2).number("braking_distance_m"), Output(1).number("braking_distance_m"), 4));
