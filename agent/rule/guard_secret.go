package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stopgate/agent/evidence"
	"stopgate/agent/guard"
	"stopgate/agent/policy"
	"stopgate/agent/secret"
	"stopgate/agent/worktree"
)

const keepOut = "Read it from an environment variable or a git-ignored file instead. For a test or an example, use a plain placeholder."

func secretWrite(in *Input) ([]Finding, error) {
	call := in.Entry.Call()
	var (
		writes  []guard.Written
		commits []guard.Commit
	)
	for _, change := range call.Changes {
		writes = append(writes, guard.Written{File: call.Path, Change: change})
	}
	if holdsKey := len(secret.Find(call.Text)) > 0; holdsKey || strings.Contains(call.Text, "commit") {
		facts := in.Calls.FactsOf(in.Entry)
		if line, _ := facts[0].Step.Line(); line == nil && facts[0].Role == evidence.Opaque {
			return nil, unchecked(policy.SecretWrite, "this command for credentials", guard.ErrUnreadable)
		}
		if commits = guard.Commits(facts); holdsKey {
			writes = guard.ShellWrites(facts)
		}
	}
	faults, writeErr := writtenKeys(in, writes)
	committed, commitErr := committedKeys(in, commits)
	if faults = slices.Compact(append(faults, committed...)); len(faults) > 0 {
		return listed(faults, "A credential must not go where it could be shared. "+keepOut, "a credential is about to be stored"), nil
	}
	if err := cmp.Or(writeErr, commitErr); err != nil {
		return nil, unchecked(policy.SecretWrite, "where a credential could end up", err)
	}
	return nil, nil
}

func writtenKeys(in *Input, writes []guard.Written) (faults []string, err error) {
	for _, write := range writes {
		keys := guard.NewKeys(write.Change)
		if len(keys) > 0 && in.World != nil && write.File != "" {
			ignored, ignoredErr := in.World.Ignored(write.File)
			if err = cmp.Or(err, ignoredErr); ignored || ignoredErr != nil {
				continue
			}
			// Rewriting a file leaks nothing that it already holds. One that cannot be read is taken to hold nothing.
			before, _ := in.World.FileText(write.File)
			keys = guard.NewKeys(evidence.Change{Old: write.Old + "\n" + before, New: write.New})
		}
		for _, key := range keys {
			faults = append(faults, fmt.Sprintf("This would write %s to %s, which git does not ignore.", key.Kind, cmp.Or(shown(in, write.File), "a file")))
		}
	}
	return faults, err
}

func committedKeys(in *Input, commits []guard.Commit) (faults []string, err error) {
	for _, commit := range commits {
		for _, key := range secret.Find(commit.Message) {
			faults = append(faults, "The commit's message holds "+key.Kind+".")
		}
		if in.World == nil {
			continue
		}
		diffs, pendingErr := in.World.Pending(commit.Dir, worktree.Staging{Added: commit.Added, Forced: commit.Forced, Updated: commit.Updated, Only: commit.Only})
		err = cmp.Or(err, pendingErr)
		// A key that only moves from one file to another is in the history already.
		var removed strings.Builder
		for _, diff := range diffs {
			for _, key := range secret.Find(diff.Removed) {
				removed.WriteString(key.Value + "\n")
			}
		}
		for _, diff := range diffs {
			file := evidence.Resolve("", diff.Path)
			for _, key := range secret.Find(diff.Added) {
				skipped := slices.ContainsFunc(commit.Skipped, func(path string) bool { _, inside := evidence.Within(path, file); return inside })
				if !skipped && !strings.Contains(removed.String(), key.Value) {
					faults = append(faults, fmt.Sprintf("This would commit %s in %s. Take it out or unstage the file first.", key.Kind, shown(in, file)))
				}
			}
		}
	}
	return faults, err
}

// shown returns a path for a message, even one that itself holds a key.
func shown(in *Input, file string) string {
	if file = in.Calls.Relative(file); len(secret.Find(file)) > 0 {
		return secret.Redact(file)
	}
	return file
}
