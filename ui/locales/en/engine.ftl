### Phrases that the engine words in English, for terminals and agents too. `reworded` knows one by its English text,
### the first that fits. What stands for $phrase is reworded in turn, and so is each item of $phrases.

## Searches

engine-nothing-indexed = No chats are indexed yet. `recall index` looks for them, and `recall doctor` shows where.
engine-nothing-passes = No chat passes those filters. Try without the agent, the project or the dates.
engine-try-unfiltered = Try without the filters, or with other words.
engine-try-other-words = A search by words leaves out the output of commands that succeeded. Try other words.

## Models

engine-text-stays = Chat text stays on this machine.
engine-text-goes = Redacted chat text goes to { $host }.
engine-cost-plan = No extra charge. It uses up to { $calls } calls of your plan a night.
engine-cost-credit = Paid by the token, at most { $usd } a night, at half price in batches. Some Claude plans come with API credit.
engine-cost-batches = Paid by the token, at most { $usd } a night, at half price in batches.
engine-cost-tokens = Paid by the token, at most { $usd } a night.
engine-cost-free = Free, and nothing leaves this machine.
engine-cost-custom = Any OpenAI-compatible server, at the price that you give.

## Rows of costs

engine-own-calls = Recall's own calls
engine-no-project = No project
engine-no-repository = Chats outside any readable repository
engine-no-edits = Chats that wrote no code
engine-unshipped = Edits that never reached a commit

## What became of a name that another chat uses

engine-and-more = { $phrase } (and { $count } more)
engine-removed = was removed
engine-renamed = was renamed to `{ $name }`
engine-moved = is now in { $file }
engine-new-signature = has a new signature
engine-dropped-parameter = no longer takes `{ $name }`
engine-new-parameter = now needs `{ $name }`
engine-not-public = is no longer public

## Why a branch is held back. Each follows the branch's name.

engine-conflicts = conflicts with { $branches } in { $files }
engine-is-broken = is broken by { $branch }: { $file } line { $line } uses `{ $name }`, which { $phrase }
engine-breaks = breaks { $branch }: { $file } line { $line } uses `{ $name }`, which { $phrase }
engine-overwrites = would overwrite uncommitted work in { $files }
engine-check-fails = fails the check, which { $phrase }
engine-check-exited = exited with { $code }
engine-check-killed = was killed
engine-no-history = shares no history with { $branch }
engine-already-in = is already in { $branch }
engine-only-uncommitted = has only uncommitted work
engine-not-reached = was not reached

## Why a landed worktree is kept

engine-kept-uncommitted = it has uncommitted work
engine-kept-in-use = a chat is still running in it
engine-kept-current = it is the current folder
engine-kept-locked = it is locked
engine-kept-detached = it is on no branch
engine-kept-nested = it has another checkout inside

## Why Resolve sent nothing

engine-no-overlap = no chats overlap on { $file } in { $repo }
engine-already-asked = the chats have already been asked
engine-no-hooks = none of the chats has hooks; paste the notes from `recall status` into them

## The parts of a connection

engine-part-mcp = MCP server
engine-part-hooks = hooks
engine-part-skill = skill
engine-part-permissions = permissions
engine-part-memory = memory provider
engine-part-status-line = status line
engine-part-retention = retention

## What is found of a root

engine-left-out = you left it out
engine-holds-home = it holds your whole home folder, so Recall does not write to it
engine-unused = { $agent } has not used it yet
engine-not-installed = not installed: { $phrases }
engine-outdated = incomplete or out of date: { $phrases }
engine-switched-off = switched off: { $phrase }
engine-hooks-off = all hooks are switched off
engine-program-gone = the entries run { $program }, which is gone
engine-untrusted = the hooks do not run until you trust them
engine-trust-codex = start Codex and trust Recall's hooks when it asks, or with /hooks
engine-unapproved = the MCP server does not start until you approve it
