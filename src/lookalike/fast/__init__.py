"""The same convolutions in fewer operations, for any torch module on an x86 processor."""
