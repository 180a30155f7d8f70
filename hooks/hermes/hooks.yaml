# Written by `recall install`, which replaces this file when Recall is upgraded.
name: recall-hooks
version: 1.0.0
description: Tells this chat when it is about to change another chat's uncommitted work.
