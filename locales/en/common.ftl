language_name = English
list_separator = {", "}
labelled = { $label }: { $text }
cancel = Cancel
close = Close
close_named = Close { $name }
copy = Copy
dismiss = Dismiss
estimate = estimate
loading = Reading…
open = Open
save = Save
try_again = Try again
filter_no_match = Nothing matches

page_runs = Runs
page_tokenizer = Tokenizer
page_vocabularies = Vocabularies
page_datasets = Datasets
page_determinism = Determinism
action_open = Open…
action_next_run = Next run
action_previous_run = Previous run
action_next_tab = Next tab of a run
action_previous_tab = Previous tab of a run
action_theme = Theme
action_shortcuts = Shortcuts
action_zoom_in = Zoom in
action_zoom_out = Zoom out
action_zoom_reset = Actual size
shortcuts_focus = Tab moves between controls, Space or Enter presses one, and the arrow keys move within a table. Pasting a path anywhere opens it.

welcome_title = See what your run left on disk
welcome_text = Open a LeRobot run or a folder of them, a tokenizer, a dataset or a log. Trainscope only reads, and follows the files as they grow.
welcome_demo = Try the demo
welcome_path = Or type a path and press Enter
welcome_drop = You can also drop a file or folder on this window
welcome_recent = Recent
drop_hint = Drop to open
open_folder = Open folder…
open_file = Open file…
open_title = Open a run, tokenizer, dataset or log
save_title = Save as
browse_folder = Choose folder…
browse_file = Choose file…
ask_path = Type or paste a path
ask_no_dialog = This system offers no file dialog, so please type the path
ask_exists = This file exists. Save again to replace it, or change the name.
await_folder = Wait for it
await_folder_hint = A run has no folder before its first save

status_idle = Ready
status_watching = Watching { $count ->
        [one] { $count } run
       *[other] { $count } runs
    }
status_saved = Saved { $path }
job_dialog = Waiting for the file dialog
job_opening = Opening { $name }
job_reading = Reading { $name }
job_saving = Saving { $name }
job_searching = Searching { $name }

column_file = File
column_files = Files
column_key = Key
column_name = Name
column_saved = Saved
column_size = Size
column_state = State
column_step = Step
column_value = Value

duration_seconds = { $seconds } s
duration_minutes_seconds = { $minutes } min { $seconds } s
duration_minutes = { $minutes } min
duration_hours = { $hours } h { $minutes } min
duration_days = { $days } d { $hours } h

column_count = Count
column_feature = Feature
column_max = Max
column_min = Min
column_shape = Shape
column_share = Share
column_type = Type
copy_report = Copy the report
download = Download
histogram_bar = { $from } to { $to }: { $count }
log_scale = Log scale
save_csv = Save the figures as CSV
save_png = Save as PNG
save_report = Save the report…
job_building = Building a vocabulary
job_comparing = Comparing
job_counting = Counting { $name }
job_downloading = Downloading { $name }
job_tokenizing = Tokenizing
