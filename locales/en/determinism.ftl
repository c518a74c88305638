root_place = At step { $step } on { $count ->
        [one] rank
       *[other] ranks
    } { $ranks }
root_operator = { $place }, { $call } gives a different { $argument } from equal inputs
root_module = { $place }, the module { $call } gives a different { $argument } from equal inputs
root_communication = { $place }, { $call } gives a different { $argument }, though the inputs are equal on every rank that was compared
root_input_data = { $place }, { $argument } of the very first call, { $call }, differs: the runs start the step from different data or weights
root_unrecorded = { $place }, { $argument } of { $call } differs, though all is equal up to { $after }: data or code that was not recorded changed it
root_unrecorded_in_module = { $place }, code in { $module } that was not recorded changes { $argument } of { $call }, after { $after }
root_after_lone_call = { $place }, { $argument } of { $call } differs right after { $lone }, which only one run calls
root_extra_call = { $place }, only the target calls { $call }; no value differs
root_missing_call = { $place }, only the golden run calls { $call }; no value differs
root_none = The two runs are identical in every call that was compared
root_none_statistics = The two runs have equal statistics in every call that was compared
root_none_incomplete = No difference was found, but parts of the dumps could not be compared
root_none_race = No root cause: only the input checksums of in-place calls differ, which msprobe takes too late on a CPU
root_none_recording = No value differs; the same calls are on one side only in every step and rank, so the runs were recorded differently

# Verdicts
diverge_identical = Identical
diverge_calls_differ = Calls differ
diverge_output_differs = Output differs
diverge_input_differs = Input differs
diverge_received = Received from another rank
diverge_incomplete = Incomplete
diverge_received_from = Received from { $count ->
        [one] rank
       *[other] ranks
    } { $ranks }
diverge_race = Input differs in its checksum alone, which was taken too late
diverge_race_short = Late checksum
diverge_only_target = Target only
diverge_only_golden = Golden only
diverge_both = Both runs
diverge_at_side = { $place } ({ $side })
diverge_ranks_verdict = { $count ->
        [one] rank
       *[other] ranks
    } { $ranks }: { $verdict }
diverge_no_checksums = A dump has no checksums, so tensors are compared by their statistics, which can miss a difference. Record with "summary_mode": "md5" in msprobe's config.

# What is left out
diverge_left_out = Left out of the comparison
rule_named = { $op }: { $keys } ({ $remarks })
rule_standard = standard rule
rule_extended = extended rule
rule_off_source = on ranks other than src
rule_received = irecv items
rule_left_out = { $rule }, { $count ->
        [one] one argument
       *[other] { $count } arguments
    }
rule_excluded = { $prefix } (your exclusion), { $count ->
        [one] one call
       *[other] { $count } calls
    }
rule_applies = Left out by { $rule }
rule_matches_nothing = No call's name starts with { $prefix }; a prefix matches whole parts between dots

# The box of a rank; a label may be 20 columns wide
box_api = First problem API
box_chain = Module chain
diverge_chain = Module chain
box_api_evidence = API evidence
box_module = First problem module
box_module_evidence = Module evidence
box_verdict = Verdict
box_last_equal = Last equal call
box_non_finite = First non-finite
box_one_sided = On one side only
box_stack = Call stack
box_none = None
box_matching = Matching inputs: { $inputs }
box_more = and { $count } more

# The page
diverge_target = Target
diverge_golden = Golden
diverge_choose = { $side } dump…
diverge_chosen = { $side }: { $name }
diverge_depths = The dump's folder, a step folder or a rank folder
diverge_empty = Find where two runs part
diverge_empty_detail = Record both with msprobe, then open or drop the run under test (the target) and the reference (the golden run)
diverge_or_results = With only the CSV or XLSX files of msprobe compare
diverge_open_results = Open comparison results…
diverge_swap = Swap
diverge_close = Close the comparison
diverge_reload = Read again
diverge_save = Save the report…
diverge_copy = Copy the report
diverge_rank = Rank { $rank }
diverge_cell = Step { $step }, rank { $rank }: { $verdict }
diverge_all = All
diverge_different = Different
diverge_filter = Filter calls
diverge_no_calls = There are no calls to compare here
diverge_call = Call
diverge_first = First difference
diverge_lone_calls = { $count ->
        [one] On one side only
       *[other] { $count } on one side only, first
    }
diverge_golden_name = In the golden run it is { $name }
diverge_excluded = Excluded
diverge_excluded_by = Excluded by { $prefix }
diverge_exclude_call = Exclude this call
diverge_exclude_op = Exclude all like it
diverge_exclude_typed = Exclude the calls whose names start with this
diverge_include = Compare { $prefix } again
root_after_excluded = { $place }, { $argument } of { $call } differs after { $excluded }, which differs too and is excluded
root_reordered = { $place }, the two runs call { $call } at different points; no value differs
root_non_finite = { $cause }, and one run has its first NaN or infinity there
