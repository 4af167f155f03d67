"""What every layer shares. It imports nothing else of ours.

Begin with `operation` and `call`: how an operation is declared, and what it is given. `inputs` checks its arguments,
`redaction` masks secrets in them, and `errors` and `text` are how it speaks.
"""
