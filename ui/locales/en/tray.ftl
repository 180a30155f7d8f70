### The tray's menu and tooltip, the notifications and the windows' titles.

popover-title = Recall status
tooltip = Recall: { $headline }

## The headline

headline-parts = { $first }, { $second }
headline-waiting =
    { $count ->
        [one] { $count } chat waiting
       *[other] { $count } chats waiting
    }
headline-collisions =
    { $count ->
        [one] { $count } collision
       *[other] { $count } collisions
    }
headline-breaks =
    { $count ->
        [one] { $count } break
       *[other] { $count } breaks
    }
headline-same-task =
    { $count ->
        [one] { $count } task given twice
       *[other] { $count } tasks given twice
    }
headline-shared-files =
    { $count ->
        [one] { $count } shared file
       *[other] { $count } shared files
    }
headline-working =
    { $count ->
        [one] All clear, { $count } chat working
       *[other] All clear, { $count } chats working
    }
headline-problem = Problem

## The menu

menu-starting = Starting…
menu-problem = Problem: { $message }
menu-restore = Restore { $work }…
menu-waiting = { $agent } is waiting: { $title }
menu-waiting-untitled = { $agent } is waiting
menu-resolve = Resolve { $file } in { $repo }
menu-sent = Sent at { $time }: { $file } in { $repo }
menu-break = Break: { $name } in { $file }
menu-more = { $count } more…
menu-account = { $account }, as of { $time }
menu-limit = { $window }: { $percent }%, resets { $resets }
menu-limit-running-out = { $window }: { $percent }%, runs out { $runs_out }, resets { $resets }
menu-weekday-time =
    { $weekday ->
        [1] Mon { $time }
        [2] Tue { $time }
        [3] Wed { $time }
        [4] Thu { $time }
        [5] Fri { $time }
        [6] Sat { $time }
       *[7] Sun { $time }
    }
menu-paused = Paused: chats are not stored
menu-paused-until = Paused until { $time }: chats are not stored
menu-pause = Pause until I resume
menu-search = Search…
menu-settings = Settings…
menu-quit = Quit Recall

## Lost work. $work says whose it is.

work-in-file = { $work } in { $file }
work-in-files = { $work } in { $count } files

## Notifications

news-loss = Work was lost
news-loss-by-chat = { $chat } removed { $work } with { $cause }. Recall can restore it.
news-loss-outside = Something outside any chat removed { $work }. Recall can restore it.
news-collision = Chats are colliding
news-collision-text = { $chats } meet in { $file }
news-waiting = { $agent } is waiting for you
news-limit = { $account } has used { $percent }% of its limit
news-limit-text = { $window }: it resets in { $length }.
