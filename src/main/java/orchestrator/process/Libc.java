package orchestrator.process;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.StringArray;

/** The system calls that Java lacks: signalling a process group, flock(2), mallopt(3) and execv(3). */
interface Libc extends Library {
    Libc C = Native.load("c", Libc.class);

    int kill(int pid, int signal);

    int open(String path, int flags, int mode);

    /** A handler of 0 is the default action. */
    long signal(int signal, long handler);

    int flock(int descriptor, int operation);

    int close(int descriptor);

    int mallopt(int parameter, int value);

    int execv(String program, StringArray arguments);
}
