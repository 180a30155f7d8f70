### Words that the tray and the windows both use.

open-recall = Open Recall
set-up = Set up…
set-up-recall = Set up Recall
all-quiet = All quiet
lost-work = Lost work
pause-for-an-hour = Pause for an hour
unpause = Resume
both = { $first } and { $second }
quoted = “{ $text }”

## Whose work it is. $agent is that of the only chat.

your-work =
    { $chats ->
        [0] your work
        [1] your and { $agent }’s work
       *[other] your and { $chats } chats’ work
    }
their-work =
    { $chats ->
        [0] work
        [1] { $agent }’s work
       *[other] { $chats } chats’ work
    }

## What removed it, where that has no command's name

cause-edit = an edit
cause-command = a command
cause-commit = a commit

## Lengths of time

length-minutes = { $minutes } min
length-hours =
    { $minutes ->
        [0] { $hours } h
       *[other] { $hours } h { $minutes } min
    }
length-days =
    { $hours ->
        [0] { $days } d
       *[other] { $days } d { $hours } h
    }
minutes =
    { $count ->
        [one] { $count } minute
       *[other] { $count } minutes
    }
hours =
    { $count ->
        [one] { $count } hour
       *[other] { $count } hours
    }
days =
    { $count ->
        [one] { $count } day
       *[other] { $count } days
    }
week = Week
