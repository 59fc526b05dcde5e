# The ways in which install gets a program. They work in $scratch, keep their results in $cache, and give
# programs their names in $folder.

has() { command -v "$1" >/dev/null; }

# pinned FOLDER MODULE prints the version of MODULE that FOLDER's go.mod requires.
pinned() {
	sed -n "s#^\(require\)*[[:space:]]*$2 v\([^ ]*\).*#\2#p" "$here/$1/go.mod"
}

# link PATH [NAME]
link() {
	named=$folder/${2:-$(basename "$1")}
	[ "$(readlink "$named")" = "$1" ] && return
	mkdir -p "$folder"
	ln -s "$1" "$scratch/$(basename "$named")"
	mv -f "$scratch/$(basename "$named")" "$folder"
}

# build FOLDER PACKAGE TARGET DURATION [LDFLAGS] builds a tool that FOLDER's go.mod pins.
build() {
	[ -x "$3" ] && return
	echo "Building $(basename "$3"), once: $4 on two cores." >&2
	go -C "$here/$1" build -buildvcs=false -ldflags "-s -w ${5:-}" -o "$scratch/program" "$2"
	mkdir -p "$(dirname "$3")"
	mv -f "$scratch/program" "$3"
}

# from_go NAME PACKAGE VERSION
from_go() {
	built=$cache/$1-$3/$1
	if [ ! -x "$built" ]; then
		echo "Building $1, once: up to 5 minutes on two cores." >&2
		GOBIN=$scratch/bin go install "$2@$3"
		mkdir -p "$(dirname "$built")"
		mv -f "$scratch/bin/$1" "$built"
	fi
	link "$built"
}

# is_fetched NAME PACKAGE... sets fetched to the packages' place in the cache, and says whether they are there.
is_fetched() {
	fetched=$cache/$1-$(echo "$*" | cksum | cut -d ' ' -f 1)
	[ -d "$fetched" ]
}

# A conda environment cannot be moved. So packages go into a folder with a random name, and a link to it says that
# they are whole.
begin_fetch() {
	unfinished=$(mktemp -d "$fetched.XXXXXX")
}

finish_fetch() {
	ln -s "$unfinished" "$scratch/$(basename "$fetched")"
	mv -f "$scratch/$(basename "$fetched")" "$cache"
	unfinished=
}

# from_conda NAME PACKAGE... sets fetched to an environment with these packages. It fails without micromamba.
from_conda() {
	is_fetched "conda-$@" && return
	has micromamba || return 1
	shift
	echo "Fetching $* from conda-forge, once." >&2
	begin_fetch
	rmdir "$unfinished" # micromamba wants to create it
	if ! micromamba create -q -y -p "$unfinished" --override-channels -c conda-forge "$@" >&2; then
		rm -rf "$unfinished"
		return 1
	fi
	finish_fetch
}

# own_apt ARGUMENT... is apt-get with lists and downloads of its own, so that it needs no root.
own_apt() {
	apt-get -qq -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" \
		-o "Dir::State::Lists=$scratch/apt/lists" -o "Dir::Cache=$scratch/apt" "$@" >&2
}

# from_debian NAME PACKAGE... sets fetched to a folder with these packages, and with those of their dependencies that
# the machine lacks. They are only unpacked, so no service starts.
from_debian() {
	is_fetched "debian-$@" && return
	shift
	if ! has apt-get; then
		echo "Cannot get $*: that takes apt-get. Install it yourself, and run this again." >&2
		exit 1
	fi
	echo "Fetching $* with apt-get, once." >&2
	if [ ! -d "$scratch/apt" ]; then
		mkdir -p "$scratch/apt/lists/partial" "$scratch/apt/archives/partial"
		own_apt update
	fi
	own_apt install --yes --download-only --reinstall --no-install-recommends "$@"
	begin_fetch
	for package in "$scratch"/apt/archives/*.deb; do
		dpkg-deb -x "$package" "$unfinished"
		rm "$package"
	done
	finish_fetch
}

# unpacked PATH prints where from_debian put a file, which depends on the release of Debian.
unpacked() {
	if [ -e "$fetched/$1" ]; then echo "$fetched/$1"; else echo "$fetched/usr/$1"; fi
}

# wrap PATH [FLAGS] names a script that runs an unpacked program with its unpacked libraries.
wrap() {
	libraries=lib/$(uname -m)-linux-gnu
	cat >"$scratch/$(basename "$1")" <<-END
		#!/bin/sh
		LD_LIBRARY_PATH='$fetched/usr/$libraries:$fetched/$libraries' exec '$(unpacked "$1")' ${2:-} "\$@"
	END
	chmod +x "$scratch/$(basename "$1")"
	mkdir -p "$folder"
	mv -f "$scratch/$(basename "$1")" "$folder"
}
