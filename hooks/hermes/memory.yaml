# Written by `recall install`, which replaces this file when Recall is upgraded.
name: recall
version: 1.0.0
description: Searches your past chats with every coding agent.
