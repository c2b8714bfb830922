"""Las órdenes que no son lecciones, y lo que solo ellas comparten."""
