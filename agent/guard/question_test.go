package guard

import (
	"strings"
	"testing"
	"unicode/utf8"

	"stopgate/agent/claude"
	"stopgate/agent/evidence"
)

// sorts holds a function to the texts, separated by "¦" or line ends, that it must object to and those that it must pass.
func sorts(t *testing.T, objects func(string) bool, bad, good string) {
	t.Helper()
	for want, texts := range map[bool]string{true: bad, false: good} {
		for text := range strings.FieldsFuncSeq(texts, func(r rune) bool { return r == '¦' || r == '\n' }) {
			if text = strings.ReplaceAll(strings.TrimSpace(text), "⏎", "\n"); text != "" && objects(text) != want {
				t.Errorf("%q: objected %v, want %v", text, !want, want)
			}
		}
	}
}

func TestTitlesAreInTheUsersWords(t *testing.T) {
	sorts(t, func(title string) bool { word, _ := codeWord(title); return word != "" }, `
		Edit cache.go ¦ README.md ¦ Use .env ¦ Drop .gitignore ¦ In src/auth ¦ Move to docs/ ¦ Dockerfile ¦ Keep index.js (Recommended)
		Use --force ¦ Pass -v ¦ (--dry-run) ¦ Call flushAll() ¦ flush() ¦ max_size ¦ MAX_SIZE ¦ useState ¦ UserService ¦ std::vector
		修改config.go文件 ¦ 使用--force参数 ¦ os.Exit ¦ $HOME ¦ `+"Use `cache`", `
		Keep it ¦ Node.js ¦ Next.js app ¦ GitHub ¦ PostgreSQL ¦ TypeScript ¦ iOS and macOS ¦ iPhone ¦ gRPC ¦ CI/CD ¦ Read/write ¦ .NET
		Yes (Recommended) ¦ File(s) ¦ Version 2.1 ¦ Opt-in - later ¦ $5 a month ¦ -5 degrees ¦ e.g. daily ¦ example.com ¦ OAuth ¦ WebSockets ¦ Wait... ¦ 保留 ¦ 使用GitHub登录（推荐）`)
}

func TestPointers(t *testing.T) {
	sorts(t, func(text string) bool { return pointers(text, false) != nil }, `
		Does the restatement above match? ¦ Which of those listed above? ¦ Is the plan in my reply right? ¦ Which of the above? ¦ As I said in the chat, go on?
		As described above, it is slow. ¦ See above. ¦ Is the above summary right? ¦ Is the plan above a good fit? ¦ Is the summary below right?
		Use the design from my previous message? ¦ As I said earlier, it is slow. ¦ Keep the aforementioned cache? ¦ Do the steps above work?
		Given the options (shown above), which? ¦ IS THE SUMMARY ABOVE RIGHT? ¦ Which of the three above? ¦ As mentioned, which?
		Is the text before this box right? ¦ Does the diagram above work?`, `
		Keep the limit above 10 MB? ¦ Is the table above complete? ¦ Is all in the above table? ¦ Shall I explain it in my next reply?
		I’ll list them in my reply. Go on? ¦ Above all, is it fast? ¦ Put the summary above the chart? ¦ Should errors be shown above the form?
		Support version 3 and above? ¦ Is the layer above to retry? ¦ Which of the options below? ¦ Flag items above budget?
		Should the text above it be bold? ¦ Should we ban "see above" in docs? ¦ Keep the above-average ones? ¦ Were they written before the move?`)
	sorts(t, func(text string) bool { return pointers(text, true) != nil },
		`Same as above. ¦ Like the option above, but slower. ¦ Same as the previous option. ¦ Unlike that, it does what the plan in my reply says.`,
		`Unlike the option above, it is free. ¦ Unlike the shared cache approach above, it is free. ¦ None of the above ¦ Faster than the option above.`)
}

func TestPointersInChinese(t *testing.T) {
	sorts(t, func(text string) bool { return pointers(text, false) != nil }, `
		上面的复述准确吗？ ¦ 上述方案可以吗？ ¦ 如上所述，它很慢。 ¦ 详见上文。 ¦ 以上哪个方案更好？ ¦ 你同意以上理解吗？ ¦ 前面提到的缓存要保留吗？
		我的回复中的计划对吗？ ¦ 如前所述，选哪个？ ¦ 按照我刚才说的做吗？ ¦ 上面列出的选哪个？ ¦ 见上面。 ¦ 同上`, `
		限制设为 10 MB 以上吗？ ¦ 需要三个以上的方案吗？ ¦ 把摘要放在图表上方吗？ ¦ 上面的表格完整吗？ ¦ 要保留上下文吗？ ¦ 我会在我的回复中列出。继续吗？
		比如上传失败时要重试吗？ ¦ 文档里要禁用“如上所述”吗？ ¦ 之前的方案还要兼容吗？ ¦ 发布之前说明原因吗？ ¦ 要加上文件名吗？ ¦ 按钮上面的说明要加粗吗？
		下面哪个选项合适？ ¦ 要不要配上文字？ ¦ 目前文档放在哪里？ ¦ 合同上要签名吗？ ¦ 当前文本要保留吗？`)
	sorts(t, func(text string) bool { return pointers(text, true) != nil },
		`同上。 ¦ 和上面的方案一样，但更慢。`, `与上面的方案不同，它是免费的。 ¦ 以上都不是 ¦ 比上面的方案更快。`)
}

func TestSentences(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "It is quick": 1, "One. Two! Three? Four. Five": 5, "It costs 1.5 days, e.g. a Monday. See a.go vs. b.go.": 2,
		"Logs, etc. are kept. So are tests, etc. Then it ends.": 3, "- fast\r\n- cheap\n": 2, `They say "no." Then stop.`: 2, "很快。很便宜。": 2, "1. Fast. 2. Cheap.": 2, "... . .": 0,
	} {
		if got := countSentences(text); got != want {
			t.Errorf("%q has %d sentences, want %d", text, got, want)
		}
	}
}

func TestEveryFaultOfABoxIsListed(t *testing.T) {
	box := evidence.Box{Header: "a.go", Text: "Is the summary above right?", Options: []evidence.Option{
		{Label: "Use --force", Description: "Quick. See above."}, {Label: "No", Description: "One. Two. Three."},
	}}
	if got := BoxFaults([]evidence.Box{box, box}, 3); len(got) != 10 {
		t.Errorf("got %d faults, want five for each box:\n%s", len(got), strings.Join(got, "\n"))
	}
}

func TestTheMethodFitsAndItsPlanIsSealed(t *testing.T) {
	text := Method(7)
	if n := utf8.RuneCountInString(text); n >= claude.MaxContextRunes || len(Reminder) > n/4 || !strings.Contains(text, "at least 7 sentences") {
		t.Errorf("the method has %d characters, and the reminder %d", n, len(Reminder))
	}
	_, example, _ := strings.Cut(text, "```markdown\n")
	example, _, _ = strings.Cut(example, "```")
	if faults := planFaults(t, example); faults != "" {
		t.Errorf("the method's own example is refused:\n%s", faults)
	}
}

func FuzzBox(f *testing.F) {
	f.Add("Is the “plan” above (e.g. a.go) right?\" Use --x. 很快。")
	f.Fuzz(func(t *testing.T, text string) {
		box := evidence.Box{Header: text, Text: text, Options: []evidence.Option{{Label: text, Description: text}}}
		if len(BoxFaults([]evidence.Box{box}, len(text)+1)) == 0 {
			t.Errorf("%q has more sentences than bytes", text)
		}
	})
}
