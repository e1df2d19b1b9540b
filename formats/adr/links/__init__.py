"""Links records to each other, once all of them are read.

`conventions` settles what only a whole folder can, such as the order of day and month. `linking`
then resolves each reference, by looking it up in a `record_index`.
"""
