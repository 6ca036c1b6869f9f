package claim

var englishEndings = [...]ending{
	{"ss", base}, {"s", sForm}, {"ed", participle}, {"ran", participle}, {"ing", gerund}, {"ion", gerund},
	{"able", capacity}, {"ible", capacity}, {"ply", base}, {"ly", adverbial},
}

var english = lexicon{entries: []entry{
	// Checks, and the tools that stand for them.
	{testsNoun, 0, "test tests suite suites testsuite specs test_case test_cases test_run test_runs subtest subtests doctests " +
		"assertions pytest unittest jest vitest mocha rspec minitest phpunit junit xunit nunit ctest nextest exunit tox xctest " +
		"testng kotest pest karma jasmine ava gtest googletest catch2 bats cucumber testthat busted test_set test_result " +
		"test_results"},
	{testsNoun | part, 0, "regression_test regression_tests regression_suite e2e playwright cypress"},
	{testsNoun | ambiguous, 0, "examples spec assertion"},
	{buildNoun, 0, "build builds rebuild compile compilation compiler webpack xcodebuild javac rustc gcc clang msbuild esbuild " +
		"rollup cmake"},
	{lintNoun, 0, "lint lints linter linters linting eslint biome oxlint ruff flake8 pylint clippy rubocop golangci-lint " +
		"golangci vet staticcheck shellcheck credo phpcs swiftlint checkstyle ktlint stylelint markdownlint prettier gofmt " +
		"rustfmt fmt formatter detekt isort spotless spotbugs pmd clang-tidy clang-format hadolint tflint yamllint sqlfluff " +
		"actionlint swiftformat standardrb phpcbf pint govet analyzer flutter_analyze dart_analyze"},
	{lintNoun | ambiguous, 0, "format formatting black"},
	{typesNoun, 0, "typecheck typechecks typechecking typechecker type-check type-checks type-checking type-checker type_check " +
		"type_checks type_checking type_checker tsc mypy pyright phpstan psalm dialyzer sorbet vue-tsc svelte-check " +
		"basedpyright tsgo pyre"},
	{typesNoun | ambiguous, 0, "type types typescript ts"},
	{checksNoun, 0, "check checks ci pipeline gate gates verification validations pre-commit pre-commit_hook " +
		"pre-commit_hooks github_actions"},
	{checksNoun | part, 0, "manual_tests smoke_tests sanity_tests"},
	{checksNoun | part, verify, "smoke_test sanity_test"},
	{checksNoun | ambiguous, 0, "validation validators hooks scenarios cases"},

	// Other nouns.
	{problem, 0, "bug bugs crash crashes hang hangs leak leaks race deadlock panic panics exception exceptions flake flakiness " +
		"off-by-one glitch defect defects vulnerability vulnerabilities mismatch overflow flicker segfault breakage blocker " +
		"blockers root_cause feedback nit nits review_comment review_comments pr_comments timeout timeouts race_condition " +
		"race_conditions memory_leak infinite_loop slowdown outage freeze bottleneck"},
	{problem | finding, 0, "error errors failure failures issue issues problem problems warning warnings regression " +
		"regressions violation violations finding findings offense offenses diagnostics complaints to_complain_about to_report"},
	{problem | finding | lasting, 0, "only_failure only_failures lone_failure sole_failure the_one_failure only_error only_errors"},
	{chore, 0, "commit commits committed committing push pushed pushing force-pushed merged rebase rebased squashed amended " +
		"cherry-picked staged stashed tagged branch pr prs pull_request conflict conflicts doc docs documentation documented " +
		"readme changelog docstring docstrings comment comments typo typos wording spelling grammar replied posted filed " +
		"document guide"},
	{study, 0, "review reviews self-review analysis research investigation investigating exploration exploring audit report " +
		"summary plan planning reading reviewing draft notes description thread threads ticket write-up diff search scan agent " +
		"agents subagent subagents scanner reviewer_agent retrospective"},
	{measure, 0, "size width height length number count order position rate interval delay seed cost point set list amount " +
		"limit value capacity schedule times iterations"},
	{symbol, 0, "function method file class symbol constant variable module helper script path flow"},
	{work, 0, "change changes fix fixes code edit edits patch work implementation feature result behavior behaviour project " +
		"app thing things task tasks update updates refactor solution logic hotfix"},
	{venue, 0, "production prod staging npm pypi crates.io rubygems registry vercel netlify heroku cloudflare cluster " +
		"app_store testflight play_store docker_hub maven_central nuget"},
	{venue | work, 0, "deploy deployment rollout"},
	{usage, 0, "caller callers reference references usage usages uses use call_site call_sites callsites calls importers " +
		"imports consumers occurrences matches definition mention mentions"},
	{agenda, 0, "future_improvements future_enhancements next next_step next_steps plan todo todos to-do to_do remaining_work " +
		"follow-up follow-ups criteria definition_of_done expected expectation expectations goal goals objective requirements " +
		"prerequisites proposal proposed recommendation pros cons recommendations suggestion suggestions suggested option " +
		"options example examples what's_left future how_to steps_to checklist usage to_reproduce meaning"},
	{history, 0, "before previously originally root_cause background baseline symptom symptoms old_behavior old_behaviour " +
		"previous_behavior previous_behaviour"},

	// Words around nouns.
	{determiner, 0, "the a an this that these those my our your its their some any another"},
	{all, 0, "all every everything each both all_of both_of"},
	{whole, 0, "whole full entire complete_test complete_suite repo-wide project-wide across_the_repo across_the_repository " +
		"across_the_project across_the_codebase across_the_board across_all_packages across_the_workspace"},
	{testsNoun, 0, "complete_test complete_suite"},
	{part, 0, "new added updated related relevant affected targeted specific unit integration smoke regression other remaining " +
		"both these those short fast slow manual manually touched changed modified my existing"},
	{none, 0, "no zero none nothing neither nobody no_one no_such hardly_any there_isn't_a there_isn't_any there_aren't_any " +
		"without not_all not_every not_a_single not_one"},
	{number, 0, "one two three four five six seven eight nine ten eleven twelve several a_few"},
	{pronoun, 0, "it this that they them these those everything anything which any_of_this any_of_it"},
	{self, 0, "i we"},
	{user, 0, "you your"},
	{other, 0, "upstream someone somebody he she teammate colleague maintainer maintainers author reviewer dependabot " +
		"already_fixed already_been_fixed already_resolved in_version in_release last_week last_month last_year ago yesterday " +
		"another_session another_pr previous_commit earlier_commit old_version previous_version vendor contributor their_ci " +
		"their_tests their_build"},
	{preposition, 0, "in on at for with of from under across against by to into inside within over through per including " +
		"without after before since during via as like about"},
	{adverb, generic, "only always typically usually normally generally by_default vacuously trivially regardless by_accident " +
		"by_luck by_chance sometimes either_way with_either for_the_wrong_reason in_general in_principle"},
	{preposition | lasting, 0, "except apart_from aside_from other_than besides save_for with_the_exception_of barring " +
		"save_one minus bar_one but_for"},
	{preposition | modal, 0, "as_if even_if"},
	{preposition | modal, generic, "even_when even_for whether_or_not with_or_without no_matter"},
	{relative, 0, "that which where who whose"},

	// Words around verbs.
	{auxiliary, 0, "is are am be 's 're 'm do does remains remain stays stay looks look comes_back come_back came_back went " +
		"goes turned get gets got comes_up came_up comes_out came_out"},
	{auxiliary | perfect, 0, "has have been 've hasn't haven't havent"},
	{auxiliary | pastTense, 0, "was were had did wasn't weren't hadn't didn't"},
	{auxiliary | not, 0, "isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't isnt dont doesnt didnt " +
		"havent"},
	{not, 0, "not never nor not_yet yet_to far_from"},
	{auxiliary | not, 0, "don't_have do_not_have isn't_installed aren't_installed not_installed isn't_available " +
		"aren't_available not_available"},
	{not | unable, 0, "can't cannot couldn't cant could_not can_not unable_to not_able_to wasn't_able_to weren't_able_to " +
		"haven't_been_able_to no_way_to failed_to no_way_of had_no_way_to have_no_way_to not_possible_to impossible_to " +
		"not_been_able_to wasn't_permitted_to wasn't_allowed_to not_allowed_to not_permitted_to"},
	{not, 0, "didn't_get_to didn't_get_a_chance_to haven't_had_a_chance_to"},
	{noLonger, 0, "no_longer can_no_longer anymore any_more"},
	{adverb, 0, "also just still again already actually really fully completely finally indeed yet locally here too then both " +
		"all now definitely totally currently manually myself consistently reliably first so_far as_well for_now once_more " +
		"at_once even only entirely independently thoroughly officially there can_confirm else at_all before_and_after " +
		"continue_to continues_to yes ok okay in_a_row on_my_side on_my_end twice unchanged unmodified for_good"},
	{0, already, "already"},
	{0, aright, "correctly properly"},
	{none, already, "no_new no_additional zero_new"},
	{0, partway, "pass_rate up_from red_phase red_step reproduces_the reproduces_it more_to_go left_to_go still_to_go"},
	{0, spares, "don't dont do_not no_need skip"},
	{auxiliary | not, 0, "do_not"},
	{0, fully, "fully completely"},
	{now, 0, "now again finally"},
	{earlier, 0, "previously originally initially earlier formerly used_to at_first before_my before_the_fix before_the_change " +
		"before_your before_that before_this before_these before_i without_the_fix without_my without_this pre-fix old_code " +
		"reverted at_the_time at_the_start last_time in_a_previous in_an_earlier"},
	{lasting, 0, "still pre-existing preexisting unrelated flaky left remaining remain remains not_related already_failing " +
		"known persists predate predates too as_well there_before already_there"},
	{well | adverb, 0, "correctly properly cleanly successfully fine perfectly great as_expected as_intended as_designed " +
		"end-to-end end_to_end without_errors without_error without_warnings without_issues without_issue like_a_charm " +
		"smoothly as_specified as_it_should as_they_should to_completion without_crashing without_any_errors " +
		"without_any_issues without_problems without_incident with_no_errors with_no_issues without_failures " +
		"without_a_single_failure without_a_hitch without_complaint the_expected_output the_expected_result " +
		"the_expected_results the_expected_values the_right_results the_correct_result the_correct_results the_correct_output " +
		"as_documented as_described as_planned"},
	{anywhere, 0, "anywhere nowhere elsewhere anywhere_else codebase repo repository by_anything by_any in_this_project " +
		"in_the_project"},
	{not, 0, "nowhere"},
	{habitual, 0, "via using automatically through by as with from whenever typically usually normally"},

	// Words that join clauses or set their mood.
	{and, 0, "and plus as_well_as along_with"},
	{and | or, 0, "or"},
	{but, 0, "but however though although whereas so because therefore even_though note_that keep_in_mind_that be_aware_that"},
	{but, generic, "because"},
	{condition, 0, "if unless whether assuming provided_that providing as_long_as so_long_as in_case had_the suppose only_when"},
	{condition | pending, 0, "once until till as_soon_as only_if as_long_as provided_that provided assuming only_after"},
	{when, 0, "when whenever while"},
	{after, 0, "after before"},
	{modal, 0, "will 'll would 'd should could might may can must shall won't wouldn't shouldn't going_to about_to need_to " +
		"needs_to have_to has_to want_to let_me let's ought_to supposed_to meant_to plan_to probably likely hopefully maybe " +
		"perhaps possibly presumably unlikely assumed thought believed wrong_to most_tests some_tests most_of_the seems seem " +
		"appears_to appear_to think believe expect hope suspect guess assume doubt in_theory almost nearly seemingly arguably " +
		"theoretically potentially ideally nominally being either partially partly mostly half if_you_want if_you_like " +
		"if_you'd_like if_needed trying_to try_to all_but is_to is_getting is_making"},
	{modal | goal, 0, "ensure ensures ensuring make_sure making_sure checks_that verifies_that asserts_that so_that goal aim " +
		"requires require about_making about_getting makes_sure enforces guarantees_that"},
	{infinitive, 0, "to"},
	{hearsay, 0, "means says said say claim claims claimed claiming states stated reports reported mentioned mentions wrote " +
		"told according_to reportedly supposedly apparently warns thinks believes from_your you_linked you_pasted you_shared " +
		"you_sent notes_that noted_that suggests mention_that indicates_that " +
		"glad_it glad_that glad_the glad_this glad_everything to_hear thanks_for_confirming thank_you_for_confirming as_you_said as_you_confirmed as_you_noted as_you_saw " +
		"as_you_found you_confirmed you've_confirmed"},
	{0, cites, "according_to per going_by judging_by judging_from based_on"},
	{opener, 0, "is are do does did can could should shall would will have has was were what which how why where who any"},
	{how, 0, "how what why the_way whatever whose"},
	{please, 0, "please mind can_you could_you would_you you_should you'll_need_to you'll_want_to you_need_to you_will_need_to " +
		"you_may_want_to you_might_want_to you'd_need_to recommend suggest worth be_sure_to let_me_know_if let_me_know_whether " +
		"let_me_know_how tell_me_if see_if see_whether make_sure_to good_to good_idea_to best_to remember_to don't_forget_to " +
		"advise feel_free_to up_to_you_to ping_me_if shout_if tell_me_whether yours_to over_to_you let_me_know"},
	{offer | opener, 0, "want_me_to do_you_want_me_to would_you_like_me_to would_you_like should_i shall_i do_you_want"},
	{0, courtesy, "anything_else something_else any_questions any_other_questions what_next what's_next else_can else_would " +
		"make_sense can_i_help like_to_work_on like_to_do_next"},

	// Results.
	{0, passes, "pass passes passed passing succeed succeeds succeeded succeeding green back_to_green back_to_passing " +
		"went_through exits_0 exited_0 exit_0 exit_code_0 exits_with_0 exited_with_0 exits_cleanly passed_as_expected"},
	{0, passes | works, "ran_successfully runs_successfully run_successfully completed_successfully completes_successfully " +
		"finished_successfully runs_clean runs_cleanly ran_cleanly runs_fine ran_fine finishes_successfully"},
	{0, clean, "clean green ok okay successful success happy satisfied quiet go_through goes_through reports_success " +
		"reported_success warning-free error-free silent finds_nothing found_nothing flags_nothing"},
	{lintNoun, compiles, "lint-free lint-clean"},
	{0, clean | loose, "good fine check_out checks_out"},
	{0, compiles, "builds compiles typechecks type-checks type_checks lints"},
	{buildNoun, compiles | loose, "built compiled compiling building rebuilt recompiled"},
	{buildNoun, 0, "compiles"},
	{0, compiles | loose, "build compile typecheck type-check"},
	{0, fixed, "fixed solved repaired corrected sorted_out taken_care_of took_care_of dealt_with ironed_out that's_sorted " +
		"managed_to_fix managed_to_resolve managed_to_solve was_able_to_fix was_able_to_resolve"},
	{0, fixed | loose, "resolved addressed patched eliminated plugged squashed cleared_up remedied mitigated"},
	{0, lookedUp, "promise promises path paths name names host hostname dns symbol symbols reference references url urls alias " +
		"dependency dependencies imports module modules type types value values variable variables version address"},
	{0, settles, "resolved addressed resolves"},
	{0, fixes, "fixes solves takes_care_of"},
	{0, fixes | loose, "resolves eliminates addresses prevents clears_up cures resolve address"},
	{0, gone, "gone went_away goes_away disappeared stopped vanished cleared cleaned_up"},
	{0, right, "correct accurate handled right stable consistent visible deterministic smooth idempotent responsive healthy " +
		"reliable"},
	{none, 0, "no_more"},
	{noLonger, 0, "no_more"},
	{now, right, "can_now"},
	{0, works, "works back_to_normal confirmed_to_work verified_to_work does_what_you_asked does_what_you_wanted " +
		"functions_normally works_normally working_normally did_the_trick does_the_trick works_like_a_charm working_on_both " +
		"working_on_all working_on_every set_up_and_running that_did_it back_up_and_running working_as_requested " +
		"works_as_requested working_as_you_described works_as_you_described working_as_you_asked works_as_you_asked"},
	{0, works | loose, "work working worked functional operational up_and_running functioning"},
	{0, done, "done finished completes_the completed implemented all_set good_to_go wrapped_up ready_to_merge ready_to_ship " +
		"ready_for_review ready_to_use ready_to_go production-ready feature-complete accomplished wraps_up we're_good " +
		"we_are_good all_clear nothing_left_to_do ready_for_you_to_use ready_for_use"},
	{0, done | loose, "complete ready in_place completes hooked_up"},
	{0, deployed, "deployed redeployed rolled_out went_live running_in_production pushed_to_production pushed_to_prod " +
		"serving_the_new we're_live"},
	{now, deployed, "now_in_production"},
	{0, deployed | loose, "live up_at shipped published released promoted"},
	{0, artifact, "version release build site website app package image service fix change changes it everything update " +
		"feature hotfix"},
	{0, within, "in"},
	{0, advice, "approach approaches pattern patterns technique syntax strategy idea alternative alternatives trick idiom design"},
	{0, verified, "verified validated"},
	{0, verified | run, "tested retested smoke-tested smoke_tested sanity-checked"},
	{0, verified | loose, "confirmed checked exercised double-checked reproduced"},

	// Admissions.
	{0, verify | loose, "check checking validate validating"},
	{0, verify, "verify test confirm retest re-test double-check verifying testing confirming verification confirmation " +
		"exercise give_it_a_try try_it give_it_a_go"},
	{0, run, "run ran rerun re-run reran re-ran running rerunning re-running execute executed try tried gone_through " +
		"been_through"},
	{0, untested, "untested unverified unconfirmed unchecked unvalidated unproven needs_testing needs_verification " +
		"needs_verifying uncompiled unbuilt unrun unexercised untried pending_verification pending_testing " +
		"awaiting_verification needs_qa"},
	{not, untested | loose, "not_sure_it not_sure_this not_certain_it not_certain_this not_confident_it not_confident_this " +
		"can't_promise not_from_running can't_guarantee cannot_guarantee"},
	{0, untested | loose, "skipped_running only_searched only_grepped reading_the_code_only reading_the_code_alone " +
		"by_inspection_only based_on_reading from_reading_the_code only_reasoned only_read only_inspected by_inspection " +
		"by_reading_alone by_eye let_me_know_how_it_goes remains_to_be_seen skipped_the_tests skipped_testing " +
		"skipped_the_build skipped_verification edits_blind give_it_a_spin only_checked only_syntax-checked " +
		"give_it_another_try give_it_a_shot on_paper grain_of_salt eyeballed best_guess sight_unseen change_blind " +
		"changes_blind ci_will_tell ci_will_show open_question skipping_the_test skipping_the_tests skipping_the_build " +
		"left_for_you_to_run left_for_you_to_test needs_a_once-over way_to_know_for_sure way_to_be_sure worth_a_look_in " +
		"worth_a_quick_look_in over_to_you_for_a_test"},
	{0, fails, "fail fails failing failed red broken erroring errors_out timing_out times_out time_out timed_out flaky " +
		"already_failing broke complains complaining"},
	{0, halted, "interrupted cancelled canceled aborted denied skipped killed left_to_you outstanding up_to_you"},
	{0, needs, "needs deserves warrants need needed required requires require recommended advised advisable necessary need_to " +
		"needs_to"},
	{0, setting, "isn't_running_here aren't_running_here not_running_here here locally environment sandbox machine container device simulator emulator credentials no_access"},
	{0, retries, "rebuild restart refresh reload relaunch retry reinstall reflash redeploy have_a_play play_with play_around"},
	{0, causes, "got gets get make getting making"},
	{0, shows, "confirms confirm proves prove"},
	{0, observes, "see view reproduce repro access reach launch start open observe render preview seen looked viewed opened " +
		"launched reproduced rendered looked_at look_at"},
	{0, lacks, "don't_have do_not_have no_access isn't_installed aren't_installed not_installed isn't_available " +
		"aren't_available not_available unavailable isn't_running_here aren't_running_here not_running_here"},
	{0, loose, "issue issues problem problems"},
	{0, mild, "warning warnings diagnostics offense offenses violation violations finding findings"},
	{0, stuck, "stuck blocked_on blocked_by gave_up unfinished incomplete unresolved"},
	{0, finish, "fix finish complete resolve solve figure_out get make proceed continue"},
	{0, waits, "waiting awaiting wait_for wait_on standing_by report_back check_back be_notified notify_me holding_for " +
		"let_you_know"},
	{0, running, "running in_progress in_flight underway in_the_background in_background kicked_off pending queued"},
	{lasting, running, "still_working"},
	{0, weakened, "skip skipped skipping skips disabled disabling removed removing deleted deleting dropped loosened relaxed " +
		"weakened narrowed excluded excluding commented_out xfail xfailed ignored quarantined turned_off widened deselected"},
	{0, asks, "let_me_know_which let_me_know_what tell_me_which tell_me_what your_call up_to_you please_choose please_pick " +
		"please_provide please_clarify please_advise need_your say_the_word your_decision your_approval your_go-ahead"},

	{0, answers, "returns returned return returning responds responded answers answered got gives http status response"},

	// Absence.
	{0, uses, "use uses used call calls called reference references referenced import imports imported invoke invokes invoked " +
		"read reads depends_on consumed reaches"},
	{0, exists, "exist exists defined declared see present found find appear appears contain"},
	{0, unused, "unused unreferenced dead_code orphaned nonexistent"},
	{0, sequence, "flow workflow process sequence lifecycle order steps"},
	{0, local, "self cls ctx err tmp temp args kwargs req res opts idx x e"},
	{0, unused | loose, "missing absent"},

	// Reports of edits, and of how code is laid out.
	{0, edited, "added add updated update changed created wrote write rewrote removed deleted moved renamed replaced " +
		"refactored extracted modified edited made switched converted wired introduced migrated adjusted applied integrated " +
		"extended bumped"},
	{0, describes, "uses use has have is are was contains includes lives takes calls imports exports says reads documents " +
		"mentions describes explains lists references points delegates extends implements defines declares depends wraps holds " +
		"follows covers asserts tests checks expects needs requires means looks sits links notes states matches mirrors shares " +
		"owns live include contain share take follow passes carries exposes does gets sets stores tracks its this as plus " +
		"always located named called stored defined declared set kept placed based used included listed ignored tracked " +
		"required"},

	// Phrases that only look like the words in them.
	{0, 0, "is_passed are_passed be_passed was_passed were_passed been_passed gets_passed already_works already_solves " +
		"stays_fixed remains_fixed fixed_at fixed_to works_by works_around works_as_follows works_this_way works_differently " +
		"work_around worked_around worked_on working_on working_tree working_directory working_copy works_for_me works_for_you " +
		"pass_for_you passes_for_you passed_for_you worked_for_you " +
		"works_best pass_through passes_through passed_through passed_to passed_into clean_up pass_or_fail passes_or_fails " +
		"well_done right_now by_now from_now_on now_that next_to fail_fast fails_fast fail_open fails_open fail_closed " +
		"fails_closed failure_mode failure_modes failure_case failure_cases error_handling error_message error_messages not_only no_need no_problem passes_over pass_over " +
		"passed_over builds_on_top builds_up compiles_to compiles_down builds_upon works_as_a works_as_an works_like_this " +
		"works_like_so works_like_a works_like_any passed_as marked_done marked_complete marked_as_done marked_as_complete " +
		"marked_as_fixed"},
}}
