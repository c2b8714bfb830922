"""Las mediciones de docs/rendimiento.md: python -m benchmarks DATOS"""
