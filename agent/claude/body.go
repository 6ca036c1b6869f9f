package claude

import (
	"io"
	"os"
	"strings"

	"stopgate/agent/evidence"
)

// body decodes an entry from the lines of its call and its result.
type body struct {
	entry        evidence.Entry
	t            *Transcript
	x            *index
	call, result int
}

// Call implements [evidence.Body].
func (b *body) Call() *evidence.Call {
	r := b.x.at(b.call)
	l := b.x.read(r)
	dir := evidence.Resolve("", string(l.cwd))
	switch {
	case l.attachment != nil:
		a := readAttachment(l.attachment)
		return &evidence.Call{Dir: dir, Text: plainText(a.prompt), Path: evidence.Resolve(dir, a.planPath)}
	case r.call == personsCommand:
		return &evidence.Call{Dir: dir, Text: tagged(l.text(), "bash-input")}
	case r.is(flagCall) && int(r.block) < len(l.blocks):
		block := &l.blocks[r.block]
		return readCall(string(block.id), string(block.name), dir, block.input)
	}
	return &evidence.Call{Dir: dir, Text: l.text()}
}

// text joins the line's text blocks.
func (l *line) text() string {
	var texts []string
	for _, b := range l.blocks {
		if b.text != nil {
			texts = append(texts, plainText(b.text))
		}
	}
	return strings.Join(texts, "\n")
}

// Result implements [evidence.Body].
func (b *body) Result() *evidence.Result {
	if b.result < 0 {
		if b.entry.Kind == evidence.Report && b.entry.Answered {
			return readNotification(b.entry.Call().Text)
		}
		return &evidence.Result{}
	}
	r := b.x.at(b.result)
	l := b.x.read(r)
	if r.call == personsCommand {
		text := l.text()
		return &evidence.Result{Output: strings.TrimSpace(tagged(text, "bash-stdout") + "\n" + tagged(text, "bash-stderr"))}
	}
	if int(r.block) >= len(l.blocks) {
		return &evidence.Result{}
	}
	block := &l.blocks[r.block]
	result, helper := readResult(b.entry.Kind, plainText(block.content), l.outcome, block.failed)
	result.Refused = result.Refused || l.denied
	result.Unseen = b.entry.Kind == evidence.Delegation && !result.Refused && !b.t.hasHelper(helper)
	return result
}

// tagged returns the text between <tag> and </tag>, or to the end if the latter is missing.
func tagged(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}

// maxKeptBytes is how much of the end of a kept output is read. A runner's summary is in the last few lines.
const maxKeptBytes = 64 << 10

// keptOutput returns the end of a file in which the client kept an output, or "" if it is gone.
func keptOutput(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-maxKeptBytes), maxKeptBytes))
	return string(data)
}
