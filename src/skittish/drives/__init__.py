"""What moves the robot: danger, boredom and the Chua oscillator."""
