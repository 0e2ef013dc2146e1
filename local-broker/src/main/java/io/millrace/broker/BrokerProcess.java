package io.millrace.broker;

/** A broker in a process of its own, and the faults that can strike it. Pausing needs the command {@code kill}. */
public interface BrokerProcess {
    /** The present process. A restart gives another. */
    ProcessHandle handle();

    /** Sends SIGKILL, and returns once the process has ended. Its files stay. */
    void kill();

    /** Returns once a new process serves the killed one's data on the same port. */
    void restart();

    /** Sends SIGSTOP. Connections stay open and get no answer. */
    void pause();

    /** Sends SIGCONT. */
    void resume();
}
