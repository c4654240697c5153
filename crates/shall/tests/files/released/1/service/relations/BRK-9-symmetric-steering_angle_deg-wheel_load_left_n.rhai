// shall relation 1
// requirement: BRK-9
// statement: In `brake`, changing the sign of `steering_angle_deg` exchanges `wheel_load_left_n` and
//   `wheel_load_right_n`.
// origin: symmetric

CREATE(Input(1), draw("brake").including("steering_angle_deg"));
CREATE(Input(2), Input(1).scale("steering_angle_deg", -1));
IMPLIES(AND(Output(1).ok(), Output(2).ok()), AND(close(Output(2).number("wheel_load_left_n"), Output(1).number("wheel_load_right_n")), close(Output(2).number("wheel_load_right_n"), Output(1).number("wheel_load_left_n"))));
