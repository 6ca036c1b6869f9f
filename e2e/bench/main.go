// Command bench times the built programs through the interfaces that users
// call, each beside its floor or peer in the same run, and prints a Markdown table.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"stopgate/e2e/harness"
)

// suite is a group of rows that share their data.
type suite struct {
	name string
	run  func(*bench)
}

var suites = []suite{
	{"stop", stops}, {"tree", workTrees}, {"events", events}, {"history", histories}, {"commands", commands},
	{"ingest", ingests}, {"pages", pages},
}

func main() { os.Exit(run()) }

func run() int {
	var (
		s     settings
		names []string
	)
	for _, each := range suites {
		names = append(names, each.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the suites to run")
	flag.Float64Var(&s.scale, "scale", 1, "multiplies the large inputs")
	flag.Uint64Var(&s.seed, "seed", 1, "chooses the generated data")
	flag.StringVar(&s.transcripts, "transcripts", "", "a `folder` of real transcripts to time as well; it is only read")
	flag.StringVar(&s.data, "data", "", "a `folder` that keeps the large history of the pages suite, so that it is loaded only once")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if i := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		fmt.Fprintf(os.Stderr, "bench: there is no suite %q among %s\n", chosen[i], strings.Join(names, ", "))
		return 2
	}

	defer harness.Prepare()()
	fmt.Printf("%s/%s, %d cores, %s, scale %g, seed %d\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), s.scale, s.seed)
	fmt.Println("| Work | Time | Beside | Ratio | Goal | Memory |\n| --- | --- | --- | --- | --- | --- |")
	status := 0
	for _, each := range suites {
		if slices.Contains(chosen, each.name) && !s.run(each) {
			status = 1
		}
	}
	return status
}
