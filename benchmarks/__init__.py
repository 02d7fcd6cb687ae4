"""glengine beside other libraries. docs/performance.md has the results.

Each group in `__main__.GROUPS` is a module here, whose `rows` make a part of the table. `scenes/`
defines what is measured, `ours/` runs it on glengine, and `peers/` on the other libraries.
"""
