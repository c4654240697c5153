name: brake
description: An emergency stop.
input:
  type: object
  required: [speed_kmh, mass_kg, friction]
  properties:
    speed_kmh: { type: number, minimum: 5, maximum: 220 }
    mass_kg: { type: number, minimum: 700, maximum: 3500 }
    friction: { type: number, minimum: 0.2, maximum: 1.1 }
    reaction_time_s: { type: number, minimum: 0.2, maximum: 2.5, default: 1 }
    steering_angle_deg: { type: number, minimum: -10, maximum: 10, default: 0 }
    road: { type: string, enum: [dry, wet, icy], default: dry }
    abs: { type: boolean, default: true }
output:
  type: object
  properties:
    braking_distance_m: { type: number }
    stopping_distance_m: { type: number }
    dissipated_energy_kj: { type: number }
    lateral_offset_m: { type: number }
    wheel_load_left_n: { type: number }
    wheel_load_right_n: { type: number }
