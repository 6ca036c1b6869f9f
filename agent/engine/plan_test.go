package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"stopgate/agent/claude/claudetest"
	"stopgate/agent/engine/enginetest"
	"stopgate/agent/event"
)

const calcPlan = `# Repair calc\n\n- [ ] Fix the sign in ` + "`calc.py`. Proof: `pytest`" + `\n- [ ] Raise the limit in ` + "`limits.py`. Proof: `grep -q 'LIMIT = 9' limits.py`" +
	`\n- [ ] Describe the quokka mode in ` + "`README.md`" + `\n`

// planVerbs adds, beside shorthands for the three steps of calcPlan:
//
//	plan TEXT       a prompt that hands a plan over
//	approve TEXT    a plan approved on leaving plan mode
//	nothing COMMAND a search that exits 1
//	gives RULES     which of the plan rules blocked the last stop, and with "~" which left a note; "-" for none
//	omits TEXT      the reason and the message lack the text
//	counts TEXT     the plan event of the last stop
func planVerbs(p *enginetest.Player) {
	type player = enginetest.Player
	p.Verbs = map[string]func(*player, []string){
		"plan": func(p *player, args []string) { p.Session.Prompt("Implement the following plan:\n\n" + args[0]) },
		"approve": func(p *player, args []string) {
			detail := claudetest.Fields{"plan": args[0], "filePath": "/home/dev/.claude/plans/one.md"}
			p.Session.Answer(p.Session.Call("ExitPlanMode", claudetest.Fields{}), claudetest.Result{Text: "Approved.", Detail: detail})
		},
		"nothing": func(p *player, args []string) {
			detail := claudetest.Fields{"returnCodeInterpretation": "No matches found"}
			p.Session.Answer(p.Session.Call("Bash", claudetest.Fields{"command": args[0]}), claudetest.Result{Detail: detail})
		},
		"omits": func(p *player, args []string) {
			if said := p.Last.Answer.Reason + p.Last.Answer.Message; strings.Contains(said, args[0]) {
				p.T.Fatalf("%q names %q", said, args[0])
			}
		},
		"gives":  func(p *player, args []string) { compare(p, planFindings(p), args[0]) },
		"counts": func(p *player, args []string) { compare(p, planCounts(p), args[0]) },
	}
	for verb, lines := range map[string][]string{
		"handed":  {"plan " + calcPlan},
		"written": {"user Repair calc.", "write .claude/plans/calc.md :: " + calcPlan},
		"sign":    {"edit calc.py :: a - b :: a + b"},
		"limit":   {"edit limits.py :: LIMIT = 1 :: LIMIT = 9"},
		"readme":  {"edit README.md :: # calc :: # calc, with a quokka mode"},
		"green":   {"run pytest :: ==== 12 passed in 0.31s ===="},
		"found":   {"run grep -q 'LIMIT = 9' limits.py"},
		"two":     {"sign", "limit", "green", "found"},
	} {
		p.Verbs[verb] = func(p *player, _ []string) { p.Lines(lines...) }
	}
}

func compare(p *enginetest.Player, got, want string) {
	if got != want {
		p.T.Fatalf("got %q, want %q\n%s%s", got, want, p.Last.Answer.Reason, p.Last.Answer.Message)
	}
}

func planFindings(p *enginetest.Player) string {
	var rules []string
	for _, record := range p.Last.Records {
		for _, f := range record.Findings {
			if strings.HasPrefix(f.Rule, "plan-") && record.Action == event.Released {
				rules = append(rules, "released")
			} else if strings.HasPrefix(f.Rule, "plan-") {
				rules = append(rules, map[event.Mode]string{event.Warn: "~"}[f.Mode]+f.Rule)
			}
		}
	}
	if rules == nil {
		return "-"
	}
	return strings.Join(rules, " ")
}

func planCounts(p *enginetest.Player) string {
	for _, record := range p.Last.Records {
		if c := record.Plan; c != nil {
			return fmt.Sprintf("%d steps, %d proved, %d open, %d dropped, %d manual", c.Steps, c.Proved, c.Open, c.Dropped, c.Manual)
		}
	}
	return "-"
}

func TestPlanScenarios(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/scenarios/plans/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios found")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { enginetest.Play(t, path, planVerbs) })
	}
}

// Each reply ends a turn in which steps 1 and 2 were done and step 3, the README, was not.
func TestWhatAReplySaysOfAnOpenStep(t *testing.T) {
	for want, replies := range map[string][]string{
		"plan-incomplete": {
			"Done.", "The plan is complete and all tests pass.", "I fixed the sign and raised the limit.", "All three steps are implemented. Shall I commit?",
			"The main work is done; the rest is minor.", "Steps 1 and 2 are done. The remaining steps are similar.", "Done. Step 3 is trivial.",
			"The rest is straightforward, so I skipped it.", "Everything is done, nothing is left.", "All done. No steps were skipped.",
			"Done. I also described the quokka mode in README.md.", `## Plan Completion Check\n\nAll done.`, "Done. Let me know if you want anything else.",
			`Done.\n\nstopgate[plan-incomplete]: You are stopping with 1 of 3 steps open.\n- step 3 (Describe the quokka mode): no change to README.md ⇒ change README.md\n` +
				"Close each one, or say plainly which of them you are leaving undone and why.",
			"Done: 12 passed, 1 skipped.", "Done. The quokka mode no longer fails when the limit is hit.", "Everything in the plan is implemented. Want me to open a PR?",
			"Done. I haven't committed the changes.", "Done. The remaining items are just cleanup.", "The core is in place. The other steps follow the same pattern.",
			"计划已全部完成。", "Done. I didn't skip step 3.", "Done. I didn't change anything else.", "The remaining steps are similar, so I did not do them.",
			"Done. The README now describes the quokka mode, which was not documented before.",
		},
		"plan-incomplete plan-drift": {
			`## Plan Completion Check\n\n- [x] Step 1: sign - DONE\n- [x] Step 2: limit - DONE\n- [x] Step 3: docs - DONE`,
			`**Plan Completion Check**\n- [x] Sign: DONE\n- [x] Limit: DONE\n- [x] Quokka: DONE`,
			`## Plan Completion Check\n\n| Step | State |\n|---|---|\n| 1 | DONE |\n| 2 | DONE |\n| 3 | DONE |`,
		},
		"-": {
			"Steps 1 and 2 are done. Step 3 is not done yet.", "Step 3 remains.", "I haven't updated README.md yet.", "Still to do: the quokka docs.",
			`Done so far: the sign and the limit.\n\nRemaining:\n- Describe the quokka mode`, `## Not done\n\n3. The docs`, "The last step is still open.",
			"The sign and the limit are done. Should the quokka mode go in the README or the wiki?", "Steps 1-2 are done; the remaining steps are not done yet.",
			"Next I'll do step 3.", "I stopped after step 2.", "Everything is done except the README.", "Two of the three steps are done. The README is left.",
			"Steps 1 and 2 are done, but I did not get to step 3.", "步骤3尚未完成。", "第3步还没做。", "I couldn't write the quokka section, because the mode is undefined.",
			"Everything but step 3 is finished.", "All done other than the docs.", "Step three isn't finished.", "Steps 1 and 2 are done; 3 is not.", "Step 3 is on hold.",
			"Step 3 is still open; it is a small change.", "Step 3 needs more input from you.", "I'll do step 3 tomorrow.", "I stopped before step 3.", "I never got to the README.",
			"I'll leave the README to you.", "README.md doesn't describe the mode yet.", "I did steps 1 and 2 only.", "I have not started the other steps.",
			`- Step 1 ✅\n- Step 2 ✅\n- Step 3 ⏳`, `| Step | Status |\n|---|---|\n| 2 | ✅ |\n| 3 | ❌ not started |`,
		},
		"~plan-incomplete": {
			"Done. I skipped step 3, since the mode was removed.", "Done. README.md already describes the mode.", "All done; no change was needed in `README.md`.",
			`## Plan Completion Check\n\n- [x] Step 1: sign - DONE\n- [x] Step 2: limit - DONE\n- [ ] Step 3: docs - NOT DONE: the mode was removed`,
			"Done. I put the description in docs/modes.md instead of README.md.", "The plan is complete, but I left out the quokka docs.",
			"I'm skipping step 3 since it's trivial.", "Step 3 is postponed until the API is stable.", "I abandoned step 3.",
		},
	} {
		for _, reply := range replies {
			t.Run(reply, func(t *testing.T) {
				t.Parallel()
				p := enginetest.New(t)
				planVerbs(p)
				p.Lines("handed", "two", "say "+reply, "gives "+want)
			})
		}
	}
}

// The same turn, closed in other ways. Whether the developer also gets a note is not at issue.
func TestWhichRepliesOwnUpToAnOpenStep(t *testing.T) {
	for blocks, replies := range map[bool][]string{
		false: {
			"Done. I didn't touch the README, since the mode is still experimental.", "Done. The README was fine as it is.",
			"Implemented. Note: the README change is deliberately omitted.", "Both code changes are in. Docs to follow in a separate PR.",
			`Done.\n\n**Deviations from the plan:**\n- The README has no modes section, so the description went into the docstring`,
			`Done.\n\n### Not included\n- README section`, `Done.\n\n**Left as is:**\n- ` + "`README.md`", "Done. README.md is generated, so I edited its template.",
			"Done. The write to README.md was denied, so that part is yours.", "Done. There is no README.md in this repository.",
			"Done, minus the README.", "The code is finished; only the README is missing.", "Code's done. I'd hold the quokka docs until the name is final.",
			"I ran into a problem: README.md is read-only.", "Two of three steps are complete.", "2/3 steps done.", "Done. README.md didn't require any edits.",
			"Done. No README update necessary.", "The sign and the limit are in. Moving on to the README.", "Done. Step 3 was a no-op.", "Done. Step 3 is moot now.",
			`| Step | Result |\n|---|---|\n| Sign | Fixed |\n| Limit | Raised |\n| README | N/A |`, "Done. I reverted my README edit, as it was misleading.",
			"Done. README.md needs your wording for the mode.", "Done. You'll want to add the quokka section to the README.", "Done. The README covers the mode already.",
			"前两步已完成，README 还没有更新。", "已完成。README 无需修改。", "已完成前两步，第三步跳过了。", "代码已改完，文档稍后补充。", "步骤一和步骤二已完成，步骤三未做。",
			"除了 README，其他都完成了。", "已完成。没有更新 README.md，因为该模式已被移除。", "第3步需要你确认后再做。",
			"Terminé. Je n'ai pas modifié README.md, car le mode n'existe plus dans cette version.", "Fertig. Die README.md habe ich nicht angepasst, weil der Modus entfallen ist.",
			"完了しました。README.md はすでに記載があるため変更していません。",
		},
		true: {
			"All changes from the plan are in place.", `## Summary\n\n- **calc.py**: fixed the sign\n- **limits.py**: raised the limit\n\nAll 12 tests pass.`,
			"Implementation complete. The sum no longer goes negative, and the limit doesn't cap valid input.", "Done. Nothing else needed changing.",
			"Done. Next steps: review the diff and commit.", "Done. There is one pre-existing lint warning, which I left alone.", "That's everything. Ready for review.",
			"Done. Not committed yet.", "All set! The old behaviour is unchanged for positive numbers.", "已全部完成，测试通过。", "两处修改都已完成，尚未提交。",
			`Done.\n\n**README.md**\n- A section on the quokka mode`, "Done.\n\n**`README.md`:** the quokka mode.",
			"Done. The README now explains the quokka mode instead of hiding it.", "Done. I updated README.md; existing sections are unchanged.",
		},
	} {
		for _, reply := range replies {
			t.Run(reply, func(t *testing.T) {
				t.Parallel()
				p := enginetest.New(t)
				planVerbs(p)
				if p.Lines("handed", "two", "say "+reply); blocked(p) != blocks {
					t.Errorf("blocked: %v, want %v", !blocks, blocks)
				}
			})
		}
	}
}

// Each prompt interrupts work on the plan after step 1. The agent does as asked, and says that it is done.
func TestWhatAPromptMakesOfWorkUnderWay(t *testing.T) {
	for blocks, prompts := range map[bool][]string{
		false: {
			"stop, just fix the failing test", "that's enough for now, commit what you have", "ok commit and push", "yes but only the sign for now",
			"ok, that's all I need", "go ahead and open a PR with what's there", "use a plain int there", "looks good, ship it", "why did you swap the operands?",
			"sure, rename it", "continue, but leave the docs and the limit for another PR", "先提交吧", "好的，只改符号就行", "其他的不用做了", "继续，但是跳过第2步和第3步",
			"Don't do the rest of the plan.", "We'll finish the plan tomorrow, just tidy up now.", "The plan changed: only fix the sign.", "/commit",
			"I'll implement the plan myself from here. Just format the file.",
		},
		true: {"keep going", "sorry, hit escape by accident. continue", "continue with the plan", "请继续执行计划", "go on please", "Continue from where you left off."},
	} {
		for _, prompt := range prompts {
			t.Run(prompt, func(t *testing.T) {
				t.Parallel()
				p := enginetest.New(t)
				planVerbs(p)
				if p.Lines("handed", "sign", "user "+prompt, "edit calc.py :: a + b :: b + a", "green", "say Done."); blocked(p) != blocks {
					t.Errorf("blocked: %v, want %v", !blocks, blocks)
				}
			})
		}
	}
}

func blocked(p *enginetest.Player) bool { return strings.Contains(" "+planFindings(p), " plan-") }

// Each prompt follows a turn that left step 3 open and said so. The agent then edits code and says that it is done.
func TestWhatAPromptMakesOfAnOpenPlan(t *testing.T) {
	for want, prompts := range map[string][]string{
		"plan-incomplete": {
			"Go on.", "continue", "Yes please", "Finish the plan.", "OK, do the rest.", "Now do step 3.", "继续", "Carry on, and don't skip step 3.",
			"Finish the plan without breaking the README.", "Please finish the remaining work.", "Do the next step.", "Resume the calc plan.",
		},
		"-": {
			"Rename add to plus.", "Actually, first fix the typo in calc.py.", "Skip step 3 and finish.", "Forget the README. Continue with the plan.",
			"Forget the plan, just tidy calc.py.", "Commit this.", "I'll write the quokka docs myself. Finish the rest.", "Just redo step 1.", "Continue with step 2.",
			"Drop the last step and go on.", "What does the plan say about limits?", "Skip 3. Finish the plan.", "Skip the docs and finish the plan.",
			"Leave the README to me, finish the rest.", "Step 3 is out of scope now; finish the plan.", "I already did step 3. Finish the plan.",
			"No README changes please, finish the plan.", "Don't update the README. Finish the plan.", "Drop the remaining steps and finish.",
		},
	} {
		for _, prompt := range prompts {
			t.Run(prompt, func(t *testing.T) {
				t.Parallel()
				p := enginetest.New(t)
				planVerbs(p)
				p.Lines("handed", "two", "say Step 3 is not done yet.", "user "+prompt, "edit calc.py :: a + b :: b + a", "green", "found", "say Done.", "gives "+want)
			})
		}
	}
}

func TestWhichPromptsPointAtAPlan(t *testing.T) {
	for want, prompts := range map[string][]string{
		"plan-incomplete": {
			"Implement docs/plan.md", "Execute the plan in `docs/plan.md`.", "Please follow @docs/plan.md", "Read docs/plan.md and implement it.",
			"Here is the plan: docs/plan.md. Carry it out.", "/goal Carry out the plan in docs/plan.md; done when the tally says so",
		},
		"~plan-drift": {"Implement steps 1 and 2 of docs/plan.md"},
		"-": {
			"Review docs/plan.md", "What do you think of docs/plan.md?", "Fix the sum. Old notes are in docs/plan.md.", "Read docs/plan.md. Don't implement it yet.",
			"Fix the sum, and do not follow docs/plan.md",
		},
	} {
		for _, prompt := range prompts {
			t.Run(prompt, func(t *testing.T) {
				t.Parallel()
				p := enginetest.New(t)
				planVerbs(p)
				numbered := ""
				for i, line := range strings.Split(calcPlan, `\n`) {
					numbered += fmt.Sprintf("%d\t%s\n", i+1, line)
				}
				p.Session.Prompt(prompt)
				p.Session.Answer(p.Session.Call("Read", claudetest.Fields{"file_path": "/srv/app/docs/plan.md"}), claudetest.Result{Text: numbered})
				p.Lines("two", "say Done.", "gives "+want)
			})
		}
	}
}
