package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"stopgate/e2e/harness"
)

const (
	// quickRounds steadies the median of a run of a few milliseconds, and slowRounds is for whole histories.
	quickRounds = 101
	slowRounds  = 5
)

// job is a program's run on a machine.
type job struct {
	argv  []string
	stdin string
	env   []string
	// want must be in its output, and silent says that there must be none.
	want   string
	silent bool
	// mayFail allows the exit status 1, by which a command reports what it found.
	mayFail bool
}

func (b *bench) stopgate(args ...string) job {
	return job{argv: append([]string{harness.Program(b, "stopgate")}, args...)}
}

// hook returns a hook call whose output must hold want, or be empty if want is.
func (b *bench) hook(payload, want string) job {
	j := b.stopgate("hook")
	j.stdin, j.want, j.silent = payload, want, want == ""
	return j
}

// time runs a job from its start to its exit. Its streams are files, so that nothing else runs meanwhile.
func (b *bench) time(m *harness.Machine, j job) time.Duration {
	in, out := filepath.Join(m.Home, "stdin"), filepath.Join(m.Home, "stdout")
	b.must(os.WriteFile(in, []byte(j.stdin), 0o600))
	stdin, err := os.Open(in)
	b.must(err)
	defer stdin.Close()
	stdout, err := os.Create(out)
	b.must(err)
	defer stdout.Close()
	command := m.Command(j.argv[0], j.argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr, command.Env = stdin, stdout, stdout, slices.Concat(m.Env, j.env)

	began := time.Now()
	runErr := command.Run()
	took := time.Since(began)

	if j.mayFail && command.ProcessState.ExitCode() == 1 {
		runErr = nil
	}
	output, err := os.ReadFile(out)
	if err := cmp.Or(runErr, err); err != nil || !strings.Contains(string(output), j.want) || j.silent && len(output) > 0 {
		b.Fatalf("%v: got %.2000q, %v, want %q", j.argv, output, err, j.want)
	}
	return took
}

// peak returns a job's peak memory. It asks GNU time, because a process that Go starts inherits the figure of its parent.
func (b *bench) peak(m *harness.Machine, j job) string {
	path := filepath.Join(m.Home, "peak")
	j.argv = append([]string{"gnu-time", "-q", "-f", "%M", "-o", path}, j.argv...)
	b.time(m, j)
	text, err := os.ReadFile(path)
	b.must(err)
	kib, err := strconv.Atoi(strings.TrimSpace(string(text)))
	b.must(err)
	return fmt.Sprintf("%d MiB", kib>>10)
}

// yardstick is a floor or a peer.
type yardstick struct {
	name string
	job
}

func (b *bench) emptyProgram(m *harness.Machine) yardstick {
	source, program := filepath.Join(m.Home, "empty.go"), filepath.Join(m.Home, "empty")
	if _, err := os.Stat(program); err != nil {
		m.Write(source, "package main\n\nfunc main() {}\n")
		build := exec.CommandContext(b.Context(), "go", "build", "-o", program, source)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		b.must(build.Run())
	}
	return yardstick{"an empty Go program", job{argv: []string{program}}}
}

// row is one line of the table.
type row struct {
	work, beside string
	took, other  time.Duration
	// goal is the largest ratio wanted, or 0 for none.
	goal   float64
	memory string
}

func (r row) ratio() float64 { return float64(r.took) / float64(r.other) }

func (r row) print() {
	if r.goal > 0 {
		r.write(fmt.Sprintf("%.2g", r.goal), r.ratio() > r.goal)
	} else {
		r.write("", false)
	}
}

// within prints a row whose goal is a time.
func (r row) within(goal time.Duration) {
	r.write(fmt.Sprintf("%d ms", goal.Milliseconds()), r.took > goal)
}

func (r row) write(goal string, missed bool) {
	if missed {
		goal += " **missed**"
	}
	fmt.Printf("| %s | %s | %s, %s | %.2f | %s | %s |\n", r.work, millis(r.took), r.beside, millis(r.other), r.ratio(), goal, r.memory)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// compare alternates a job, made anew for each round, with its yardstick, and returns their medians. A first round warms both.
func (b *bench) compare(m *harness.Machine, work string, rounds int, beside yardstick, next func(round int) job) row {
	var ours, others []time.Duration
	for round := range rounds + 1 {
		ours, others = append(ours, b.time(m, next(round))), append(others, b.time(m, beside.job))
	}
	return row{work: work, beside: beside.name, took: median(ours[1:]), other: median(others[1:]), memory: b.peak(m, next(rounds+1))}
}

func (r row) against(goal float64) {
	r.goal = goal
	r.print()
}

func size(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%d KB", bytes/1e3)
	}
	return fmt.Sprintf("%d MB", bytes/1e6)
}
