"""Turn a PyTensor graph into machine code in a fraction of a second.

PyTensor's own backends take 10 to 60 seconds over a rating model, which is several times as long as it takes
to sample. With the data known, its graph comes down to a few loops over flat arrays: `lowering` finds them
among the operations of `flat`, and `program` hands them to LLVM. Any other operation runs as PyTensor wrote
it.
"""
