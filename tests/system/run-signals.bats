#!/usr/bin/env bats
# Signals and job control reach a program under run as they would without it.
# shellcheck disable=SC2016 # Inner shells expand their own words.
load helpers
load waiting

# Writes a program that logs each SIGTSTP and SIGRTMIN. It exits at SIGRTMIN+1, which is delivered
# after them.
write_counter() {
	cat >counter.py <<-'END'
		import os, signal, sys
		wanted = {signal.SIGTSTP, signal.SIGRTMIN, signal.SIGRTMIN + 1}
		signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
		if "own-group" in sys.argv:
		    os.setpgid(0, 0)
		open("ready", "w").close()
		while signal.sigwaitinfo(wanted).si_signo != signal.SIGRTMIN + 1:
		    print("got", flush=True)
	END
}

# Starts the counter in a new process group, and sets $pmufs to that group's leader.
start_counter() {
	write_counter
	setsid pmufs run no-pmu -- python3 counter.py "$@" >log 3>&- &
	pmufs=$!
	wait_until test -e ready
}

assert_counter_got() {
	kill -RTMIN+1 "$pmufs"
	wait "$pmufs"
	assert_equal "$(wc -l <log)" "$1"
}

# Types a command at an interactive bash, then each further step: "^Z" or "^C", a line to enter, or
# "?TEXT" to wait for that text on the screen. A terminal that is stuck fails a wait.
at_terminal() {
	python3 - "$@" <<-'END'
		import os, pty, select, sys, time
		shell, terminal = pty.fork()
		if shell == 0:
		    os.execvp("bash", ["bash", "--norc", "--noediting"])
		screen = b""
		for step in sys.argv[1:]:
		    if step.startswith("^"):
		        os.write(terminal, bytes([ord(step[1]) - ord("@")]))
		    elif step == "pause":
		        time.sleep(1.5)
		    elif not step.startswith("?"):
		        os.write(terminal, step.encode() + b"\n")
		    else:
		        deadline = time.time() + 30
		        while step[1:].encode() not in screen:
		            if time.time() > deadline:
		                sys.exit(f"no {step[1:]!r} in {screen!r}")
		            if select.select([terminal], [], [], 0.1)[0]:
		                screen += os.read(terminal, 4096)
		        screen = screen.split(step[1:].encode(), 1)[1]
	END
}

# Writes a program that exits at once. Its child runs the given commands, and says when it is alone.
write_leaver() {
	cat >leaver <<-END
		sh -c '$1; while kill -0 \$1 2>/dev/null; do sleep 0.05; done; echo alone; exec sleep 60' sh \$\$ &
		exit 3
	END
}

@test "a signal to the process group arrives once" {
	start_counter
	for _ in {1..10}; do kill -RTMIN -- -"$pmufs"; done
	assert_counter_got 10
}

@test "signals to the group and to pmufs alone all arrive" {
	start_counter
	for _ in {1..5}; do
		kill -RTMIN -- -"$pmufs"
		kill -RTMIN "$pmufs"
	done
	assert_counter_got 10
}

@test "a signal to the group reaches a program that has made its own" {
	start_counter own-group
	for _ in {1..10}; do kill -RTMIN -- -"$pmufs"; done
	assert_counter_got 10
}

@test "a stop signal is not repeated when the group continues before the reaper has heard of it" {
	start_counter
	kill -STOP "$(pgrep -P "$pmufs" -x reaper)"
	kill -TSTP -- -"$pmufs"
	wait_until test -s log
	wait_until grep -q '^ShdPnd:.0*$' "/proc/$pmufs/status"
	kill -CONT -- -"$pmufs"
	assert_counter_got 1
}

@test "only one process of a run is called pmufs, so a signal by that name arrives once" {
	run -0 pmufs run no-pmu -- sh -c 'cat /proc/$PPID/comm; tr -d "\0" </proc/$PPID/cmdline'
	assert_output $'reaper\nreaper'
}

@test "Ctrl-Z and fg stop and continue the program" {
	at_terminal "pmufs run no-pmu -- sh -c 'echo up\$((1)); read -r line; exit \$line'" '?up1' \
		^Z '?Stopped' fg '?read -r' 7 'echo status $?' '?status 7'
}

@test "Ctrl-Z gives the shell back when the program answers it with SIGSTOP, as top does" {
	cat >like-top.py <<-'END'
		import os, signal
		signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTSTP})
		print("waiting", flush=True)
		signal.sigwait({signal.SIGTSTP})
		os.kill(os.getpid(), signal.SIGSTOP)
		print("resumed")
	END
	at_terminal 'pmufs run no-pmu -- python3 like-top.py' '?waiting' ^Z '?Stopped' fg '?resumed'
}

@test "Ctrl-Z gives the shell back when only a background child is left" {
	write_leaver true
	at_terminal 'pmufs run no-pmu -- sh leaver' '?alone' ^Z '?Stopped' \
		'kill %1; while [ "$(jobs)" ]; do jobs; sleep 0.1; done; echo back$((1))' '?back1'
}

@test "a second Ctrl-C kills a background child that ignores the first" {
	write_leaver 'trap "" TERM'
	at_terminal 'pmufs run no-pmu -- sh leaver' '?alone' ^C pause pause ^C 'echo status $?' '?status 3'
}

@test "Ctrl-C reaches a program that has made its own process group" {
	at_terminal "pmufs run no-pmu -- timeout 60 sh -c 'echo up\$((1)); exec sleep 60'" '?up1' \
		^C 'echo status $?' '?status 130'
}

@test "SIGTERM ends a run whose leftover child is stopped" {
	pmufs run no-pmu -- sh -c 'sleep 60 & kill -STOP $!; echo $$ >pid' 3>&- &
	wait_until test -s pid
	wait_until is_gone "$(cat pid)"
	kill -TERM $!
	wait_until is_gone $!
}

@test "SIGTERM ends a run whose trace or standard error nobody reads" {
	mkfifo pipe
	exec 7<>pipe
	# This fills the pipe, and fails once it is full.
	run ! dd if=/dev/zero of=pipe bs=4096 oflag=nonblock
	for output in '--trace pipe' '--explain 2>pipe'; do
		rm -f started
		sh -c "exec pmufs run no-pmu $output -- sh -c 'touch started; exec perf stat -e cycles true 2>/dev/null'" 3>&- &
		wait_until test -e started
		sleep 0.5
		kill -TERM $!
		wait_until is_gone $!
	done
}
