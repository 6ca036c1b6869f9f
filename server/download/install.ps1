# Installs the stopgate agent from its team server, adds the hooks to Claude Code and joins.
#
#   Arguments         go to `stopgate join`: & ([scriptblock]::Create((irm ...))) --ephemeral
#   STOPGATE_TOKEN    a ship token, in place of signing in through a browser
#   STOPGATE_BIN_DIR  where the program goes (default: ~/.local/bin)
#
# One block keeps these variables out of the caller's session, and a script that was cut short does nothing.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $server = '@SERVER@'
    $checksums = '@CHECKSUMS@'

    if ($env:OS -eq 'Windows_NT') {
        $system, $name = 'windows', 'stopgate.exe'
        $machine = if ($env:PROCESSOR_ARCHITEW6432) { $env:PROCESSOR_ARCHITEW6432 } else { $env:PROCESSOR_ARCHITECTURE }
    } else {
        $system, $name, $machine = (uname -s).ToLowerInvariant(), 'stopgate', (uname -m)
    }
    $architecture = $machine.ToLowerInvariant() -replace 'x86_64', 'amd64' -replace 'aarch64', 'arm64'
    $file = "stopgate-$system-$architecture.gz"
    if ($checksums -notmatch "$([regex]::Escape($file)) (\w+)") {
        throw "stopgate: this server has no agent for $system/$architecture; build one from source with make build"
    }
    $want = $Matches[1]

    $folder = if ($env:STOPGATE_BIN_DIR) { $env:STOPGATE_BIN_DIR } else { [IO.Path]::Combine($HOME, '.local', 'bin') }
    $folder = [IO.Directory]::CreateDirectory($ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)).FullName
    $program = [IO.Path]::Combine($folder, $name)

    $packed = (Invoke-WebRequest -UseBasicParsing -Uri "$server/download/agents/$file").RawContentStream
    $packed.Position = 0
    $unpacked = [IO.MemoryStream]::new()
    [IO.Compression.GZipStream]::new($packed, [IO.Compression.CompressionMode]::Decompress).CopyTo($unpacked)
    $unpacked.Position = 0
    if ((Get-FileHash -Algorithm SHA256 -InputStream $unpacked).Hash -ne $want) {
        throw 'stopgate: the download does not match its checksum, and nothing was installed'
    }
    [IO.File]::WriteAllBytes("$program.new", $unpacked.ToArray())
    if ($system -ne 'windows') {
        chmod 755 "$program.new"
    } elseif (Test-Path -LiteralPath $program) {
        # Windows lets a running program be renamed, but not replaced.
        Move-Item -Force -LiteralPath $program -Destination "$program.old"
    }
    Move-Item -Force -LiteralPath "$program.new" -Destination $program
    Write-Output "Installed $program."
    if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) {
        Write-Output "Add $folder to your PATH to run stopgate by name."
    }

    & $program install
    if ($LASTEXITCODE) { throw 'stopgate: the hooks were not installed' }
    if (Test-Path Env:STOPGATE_TOKEN) {
        $env:STOPGATE_TOKEN | & $program join $server --token - @args
    } else {
        & $program join $server @args
    }
    if ($LASTEXITCODE) { throw 'stopgate: this machine has not joined' }
    # The team's policy may need more events.
    & $program install | Out-Null
    if ($LASTEXITCODE) { throw 'stopgate: the hooks were not updated' }
} @args
