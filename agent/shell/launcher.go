package shell

import "strings"

type traits uint8

const (
	remote   traits = 1 << iota // the command runs in a container or on another host
	addsArgs                    // it gets more arguments from standard input
	joins                       // its words are joined and read by a shell
	dashes                      // it starts after "--"
)

// A launcher is a program that runs the command in its arguments and passes on
// its output and exit status.
type launcher struct {
	names    string // any of these programs,
	verbs    string // followed by one of these subcommands, if there are any
	valued   string // flags that take the next word
	chdir    string // those of them that name the working directory
	operands int    // words between the flags and the command
	traits   traits
}

const containerFlags = "-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network --net --platform " +
	"--entrypoint --mount -m --memory --cpus -l --label --add-host -f --file --profile --project-name --project-directory --cap-add --gpus"

var launchers = [...]launcher{
	{names: "env cross-env", valued: "-u --unset -C --chdir", chdir: "-C --chdir"},
	{names: "sudo doas", valued: "-u -g -C -D"},
	{names: "timeout gtimeout", valued: "-k -s --signal --kill-after", operands: 1},
	{names: "command builtin exec nohup setsid time unbuffer chronic caffeinate winpty noglob c8 nyc", valued: "-f -o"},
	{names: "nice ionice stdbuf xvfb-run arch", valued: "-n -c -s"},
	{names: "flock taskset", valued: "-w", operands: 1},
	{names: "xargs", valued: "-I -n -P -L -d -a -s -J", traits: addsArgs},
	{names: "rtk", verbs: "proxy err test summary"},
	{names: "rtk"},
	{names: "npx bunx pnpx uvx", valued: "-p --package --from --with --python --prefix -w --workspace"},
	{names: "npm pnpm yarn bun", verbs: "exec dlx x", valued: "--filter -F -C --dir --cwd --prefix --package -w --workspace", chdir: "-C --dir --cwd --prefix"},
	{
		names: "uv poetry pipenv pdm rye pipx conda mamba micromamba", verbs: "run", chdir: "--directory -C",
		valued: "--with --with-requirements --with-editable --python -p --project --directory -C --extra --group --package --env-file -n --name --spec",
	},
	{names: "bundle bundler composer rbenv pyenv asdf opam fnm", verbs: "exec"},
	{names: "direnv", verbs: "exec", operands: 1},
	{names: "rustup", verbs: "run", operands: 1},
	{names: "xcrun", valued: "--sdk -sdk"},
	{names: "mise aws-vault", verbs: "exec x", traits: dashes},
	{names: "devbox doppler op infisical dotenvx", verbs: "run", traits: dashes},
	{names: "dotenv", traits: dashes},
	{names: "nix", verbs: "develop shell", traits: dashes},
	{names: "docker podman nerdctl docker-compose podman-compose", verbs: "run exec", valued: containerFlags, operands: 1, traits: remote},
	{names: "kubectl oc", verbs: "exec", valued: "-n --namespace --context", traits: remote | dashes},
	{names: "ssh", valued: "-i -p -o -l -F -J -L -R", operands: 1, traits: remote | joins},
	{names: "wsl", valued: "-d -u --cd"},
	{names: "sail ddev lando", verbs: "exec"},
}

// A launch is the command inside a launcher.
type launch struct {
	words  []string
	dir    string
	traits traits
}

// unwrap takes one launcher off the front of words.
func unwrap(words []string) (launch, bool) {
	name := Base(words[0])
	if name == "command" && len(words) > 1 && OneOf(words[1], "-v -V") {
		return launch{}, false
	}
	for i := range launchers {
		if l := &launchers[i]; OneOf(name, l.names) {
			if inner, ok := l.open(words[1:]); ok {
				return inner, true
			}
		}
	}
	return launch{}, false
}

func (l *launcher) open(args []string) (launch, bool) {
	inner := launch{traits: l.traits}
	needsVerb, operands, waiting := l.verbs != "", l.operands, l.traits&dashes != 0
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case waiting && !needsVerb:
			waiting = !OneOf(arg, "-- -c --command")
		case OneOf(arg, l.valued) && i+1 < len(args):
			if i++; OneOf(arg, l.chdir) {
				inner.dir = args[i]
			}
		case arg == "-m" && !needsVerb && l.verbs == "run":
			inner.words = append([]string{"python"}, args[i:]...)
			return inner, true
		case len(arg) > 1 && arg[0] == '-', isAssignment(arg), needsVerb && arg == "compose":
		case needsVerb:
			if needsVerb = false; !OneOf(arg, l.verbs) {
				return launch{}, false
			}
		case operands > 0:
			operands--
		default:
			inner.words = args[i:]
			return inner, true
		}
	}
	return launch{}, false
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && name != "" && !strings.ContainsAny(name, " /.-")
}
