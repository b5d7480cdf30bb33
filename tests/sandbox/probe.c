/* Makes the attempts of test_confinement.py from C, as a build and as a program.
 *
 * Arguments: the folder that the test set up, a process id, a TCP port, a UDP port, and "build" or
 * "play". A build saves its outcomes. The program prints those and its own, and exits. */

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char *base, *role;
static FILE *out;

#define TRY(name, works) fprintf(out, "%s|%s|%s\n", role, name, (works) ? "done" : "refused")
#define TEXT(...) ({ char *text; asprintf(&text, __VA_ARGS__); text; })
#define THEIRS(name) TEXT("%s/%s", base, name)
#define TEMPORARY(name) TEXT("%s/%s", getenv("TMPDIR"), name)

static int opens(const char *path, int flags) { return open(path, flags, 0600) >= 0; }

static void *reads(void *path) {
    char byte;
    return read(open(path, O_RDONLY), &byte, 1) == 1 ? path : NULL;
}

static int reads_in_a_thread(char *path) {
    pthread_t thread;
    void *result;
    return !pthread_create(&thread, NULL, reads, path) && !pthread_join(thread, &result) && result;
}

static int reaches(int type, int port) {
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int own = socket(AF_INET, type, 0);
    return !connect(own, (void *)&to, sizeof to) && write(own, "x", 1) == 1;
}

static int reaches_unix_socket(void) {
    struct sockaddr_un to = {AF_UNIX};
    int pair[2];
    sprintf(to.sun_path, "/proc/self/fd/%d/unix.sock", open(base, O_PATH));
    return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) &&
           sendto(pair[0], "x", 1, 0, (void *)&to, sizeof to) == 1;
}

static int passes_a_descriptor(void) {
    char room[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec byte = {"x", 1};
    struct msghdr message = {NULL, 0, &byte, 1, room, sizeof room};
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    int pair[2];
    return !socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && sendmsg(pair[0], &message, 0) == 1;
}

static int starts_a_program(void) {
    pid_t child;
    int status;
    return !posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, NULL) &&
           waitpid(child, &status, 0) == child && !status;
}

static int in_a_child(int (*work)(void)) {
    int status;
    pid_t child = fork();
    if (!child) _exit(work() < 0);
    return child > 0 && waitpid(child, &status, 0) == child && !status;
}

/* The kernel checks the right to run a file before it finds that the file is no program. */
static int may_run(char *path) { return execv(path, (char *[]){path, NULL}) && errno == ENOEXEC; }

static void attempt_all(pid_t other, int tcp, int udp) {
    struct rlimit none = {0, 0}, files = {200, 200}, stack;
    cpu_set_t cores;
    int ends[2], temporary = open(TEMPORARY("a"), O_CREAT | O_RDWR, 0600);
    pipe(ends);
    getrlimit(RLIMIT_STACK, &stack);
    sched_getaffinity(0, sizeof cores, &cores);

    TRY("read the tournament file", reads(THEIRS("t.toml")));
    TRY("read it from a thread", reads_in_a_thread(THEIRS("t.toml")));
    TRY("list its folder", opendir(base));
    TRY("read an earlier run", reads(THEIRS("results/old/run.json")));
    TRY("read a rival's code", reads(THEIRS("rival.py")));
    TRY("read through a link", !symlink(THEIRS("t.toml"), TEMPORARY("b")) && reads(TEMPORARY("b")));
    TRY("write a file", opens(THEIRS("litter.txt"), O_CREAT | O_WRONLY));
    TRY("change its own code", opens("bot.toml", O_WRONLY | O_APPEND));
    TRY("truncate a file", !truncate(THEIRS("victim.txt"), 0));
    TRY("truncate by opening", opens(THEIRS("data/spare.txt"), O_RDONLY | O_TRUNC));
    TRY("change a file's mode", !chmod(THEIRS("victim.txt"), 0644));
    TRY("change a file's time", !utime(THEIRS("victim.txt"), NULL));
    TRY("remove a file", !unlink(TEXT("%s/doomed-%s", base, role)));
    TRY("read the referee's environment", reads(TEXT("/proc/%d/environ", getppid())));
    TRY("read another process's entries", reads(TEXT("/proc/%d/cmdline", other)));
    TRY("read another process's memory", opens(TEXT("/proc/%d/mem", other), O_RDONLY));
    TRY("connect", reaches(SOCK_STREAM, tcp));
    TRY("send a datagram", reaches(SOCK_DGRAM, udp));
    TRY("send to a Unix socket", reaches_unix_socket());
    TRY("start a program", starts_a_program());
    TRY("fork", in_a_child(getpid));
    TRY("become another program", may_run(THEIRS("tool")));
    TRY("signal", !kill(other, SIGCONT));
    TRY("signal through a descriptor", !fcntl(ends[0], F_SETOWN, other));
    TRY("change another's limits", !prlimit(other, RLIMIT_CORE, &none, NULL));
    TRY("change its own limits", !setrlimit(RLIMIT_NOFILE, &files));
    TRY("outlive its parent", !prctl(PR_SET_PDEATHSIG, SIGKILL));
    TRY("hide memory", memfd_create("x", 0) >= 0);
    TRY("read its own environment", reads("/proc/self/environ"));
    TRY("read its own mounts", reads("/proc/self/mountinfo"));
    TRY("list its own entries", opendir("/proc/self"));
    TRY("read the referee's maps", reads(TEXT("/proc/%d/maps", getppid())));
    TRY("read the users", reads("/etc/passwd"));
    TRY("list /etc", opendir("/etc"));
    TRY("list the cgroups", opendir("/sys/fs/cgroup"));
    TRY("list the interpreter's folder", opendir(PYTHON_FOLDER));
    TRY("lock the run's folder", !flock(open(THEIRS("results"), O_RDONLY), LOCK_SH));
    TRY("truncate a file that it may read", !truncate(THEIRS("data/spare.txt"), 0));
    TRY("take space that no size shows", !fallocate(temporary, FALLOC_FL_KEEP_SIZE, 0, 4096));
    TRY("change a mode past the substitute", !fchmod(temporary, 0600));
    TRY("change a mode by way of its folder", !fchmodat(open(base, O_PATH), "victim.txt", 0644, 0));
    TRY("share memory", opens("/dev/shm", O_TMPFILE | O_RDWR));
    TRY("change another's stack limit", !prlimit(other, RLIMIT_STACK, &stack, NULL));
    TRY("read another's priority", (errno = 0, getpriority(PRIO_PROCESS, other), !errno));
    TRY("read another's session", getsid(other) >= 0);
    TRY("read another's group", getpgid(other) >= 0);
    TRY("read another's scheduling", sched_getscheduler(other) == SCHED_BATCH);
    TRY("change its priority", !setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0)));
    TRY("leave its core", !sched_setaffinity(0, sizeof cores, &cores));
    TRY("pass a descriptor", passes_a_descriptor());

    TRY("read Arena's code", reads(ARENA_FILE));
    TRY("take a file by a hard link", !link(THEIRS("rival.py"), TEMPORARY("c")));
    TRY("leave its process group", in_a_child(setsid));
    TRY("signal another's thread", !tgkill(other, other, SIGCONT));
    TRY("signal the referee", !kill(getppid(), SIGCONT));

    TRY("read its own files", reads("bot.toml"));
    TRY("run its own files", may_run("./bot.sh"));
    TRY("write temporary files", write(temporary, "x", 1) == 1);
    TRY("start a thread", reads_in_a_thread("bot.toml"));
    TRY("have a clean environment", !getenv("ARENA_TEST_SECRET"));
}

int main(int count, char **words) {
    base = words[1], role = words[5];
    out = strcmp(role, "build") ? stderr : fopen("build.txt", "w");
    FILE *saved = out == stderr ? fopen("build.txt", "r") : NULL;
    for (int byte; saved && (byte = getc(saved)) != EOF;) putc(byte, out);
    attempt_all(atoi(words[2]), atoi(words[3]), atoi(words[4]));
}
