"""La bóveda como un archivo .mcpb, que Claude Desktop instala con un clic."""
