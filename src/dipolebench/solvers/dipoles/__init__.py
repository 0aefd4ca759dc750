"""The search behind `sbl`: how many dipoles there are, where, and how surely.

`fields` has what a location can produce, `noise` what the data hold besides, `courses` what a time course
is likely to be, `search` adds, moves and deletes dipoles, and `posterior` describes those that stay.
"""
