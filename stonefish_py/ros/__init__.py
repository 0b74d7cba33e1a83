"""ROS 2: the simulator's node, the policy's, the optics', and bags. Only `runtime` imports rclpy."""
