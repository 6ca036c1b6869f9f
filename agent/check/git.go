package check

import (
	"slices"
	"strings"

	"stopgate/agent/shell"
)

func (s *Step) git(args []string) {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" {
			s.Dir = shell.Resolve(s.Dir, args[1])
		}
		if shell.OneOf(args[0], "-C -c --git-dir --work-tree") {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || anyOf(args, "--help --dry-run") {
		return
	}
	verb, args := args[0], args[1:]
	s.Tool = "git " + verb
	operands := shell.Operands(args, "-m --message -s --source")
	switch verb {
	case "commit", "push":
		s.Role = Commit
		if verb == "push" && len(operands) > 0 && shell.OneOf(operands[0], "heroku dokku production prod staging deploy") {
			s.Role, s.Kinds = Check, Deploy // the remote builds and starts what it receives
		}
	case "grep":
		s.search(args)
	case "ls-files", "ls-tree":
		s.list(args)
	case "log", "show":
		if shell.Flag(args, 'S', "--grep") || shell.Flag(args, 'G', "") || verb == "show" && len(operands) == 1 && strings.Contains(operands[0], ":") {
			s.Role, s.Query = Lookup, s.Tool+":"+strings.Join(args, " ")
		}
	case "stash":
		s.stash(operands)
	case "checkout", "switch":
		s.checkout(args, operands)
	case "restore":
		if s.Role = Other; !shell.Flag(args, 'S', "--staged") || shell.Flag(args, 'W', "--worktree") {
			s.edit(operands)
			s.Reverts = !slices.ContainsFunc(args, func(arg string) bool { return arg == "-s" || strings.HasPrefix(arg, "--source") })
		}
	case "reset":
		if s.Role = Other; anyOf(args, "--hard --merge --keep") {
			s.Role = Edit
		}
	case "merge", "rebase", "pull", "cherry-pick", "revert", "apply", "am":
		if s.Role = Edit; anyOf(args, "--check --stat --cached --show-current-patch") {
			s.Role = Other
		}
	case "rm":
		if s.Role = Other; !anyOf(args, "--cached") {
			s.edit(operands)
			s.Removes = s.Role == Edit
		}
	case "mv":
		s.edit(operands)
	case "clean", "bisect", "submodule", "filter-branch", "filter-repo":
		s.Role = Opaque
	case "branch", "tag", "remote", "config", "worktree":
		if len(operands) > 0 && !anyOf(args, "list show get-url -l --list --get --contains --merged --no-merged -a -r") && (verb != "config" || len(operands) > 1) {
			s.Role = Other
		}
	default:
		const looks = "status diff blame rev-parse rev-list describe shortlog reflog cat-file merge-base ls-remote for-each-ref show-ref " +
			"check-ignore check-attr diff-tree diff-index name-rev cherry range-diff count-objects merge-tree version --version help fsck var"
		if !shell.OneOf(verb, looks) {
			s.Role = Other
		}
	}
}

func (s *Step) stash(operands []string) {
	switch verb := append(operands, "push")[0]; verb {
	case "list", "show":
	case "pop", "apply":
		s.Role, s.Restores = Edit, true
	case "drop", "clear", "create", "store":
		s.Role = Other
	default:
		s.Role, s.Stashes = Edit, true
	}
}

// checkout tells a new branch, which changes no file, from a switch or a restore.
func (s *Step) checkout(args, operands []string) {
	switch dashes := slices.Index(args, "--"); {
	case dashes >= 0:
		s.edit(args[dashes+1:])
		s.Reverts = dashes == 0 || args[0] == "HEAD"
	case anyOf(args, "-b -B -c -C --create --orphan") && len(operands) <= 1:
		s.Role = Other
	case anyOf(args, "--ours --theirs"), len(operands) == 1 && isScript(operands[0]):
		s.edit(operands)
		s.Reverts = len(args) == 1
	default:
		s.Role = Edit
	}
}

// forge reads GitHub's and GitLab's command-line clients.
func (s *Step) forge(args []string) {
	operands := append(shell.Operands(args, "-R --repo"), "", "")
	noun, verb := operands[0], operands[1]
	s.Tool += " " + noun + " " + verb
	joined := strings.Join(args, " ")
	switch {
	case onlyAsks(args), anyOf(args, "--log --log-failed"):
	case noun == "pr" && (verb == "checks" || verb == "view" && strings.Contains(joined, "statusCheckRollup")),
		shell.OneOf(noun, "run ci") && shell.OneOf(verb, "watch view list status"),
		noun == "api" && strings.Contains(verb, "/check-runs"):
		s.Role, s.Kinds, s.Vague, s.CI = Check, suite, true, true
	case noun == "pr" && verb == "checkout":
		s.Role = Edit
	case noun == "release" && verb == "create":
		s.Role, s.Kinds = Check, Deploy
	case noun == "search":
		s.Role, s.Query = Lookup, "search:"+joined
	case noun == "api" && !anyOf(args, "-X --method -f -F --field --raw-field --input"), shell.OneOf(verb, "view list diff status"):
	default:
		s.Role = Other
	}
}
