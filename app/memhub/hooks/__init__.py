"""The hooks that AI tools run.

Begin with `process`. `payload` reads what the tool sent, `answers` picks the operation, `telling` prints and then
confirms, and `dialects` shapes the output for each tool.
"""
