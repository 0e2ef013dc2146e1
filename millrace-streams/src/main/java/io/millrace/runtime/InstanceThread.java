package io.millrace.runtime;

/** A thread that an instance waits for as it closes, and that therefore must never wait for the close. */
final class InstanceThread extends Thread {
    private final Object instance;

    InstanceThread(Object instance, String name, Runnable body) {
        super(body, name);
        this.instance = instance;
        setDaemon(false);
    }

    static boolean isCurrentOf(Object instance) {
        return Thread.currentThread() instanceof InstanceThread current && current.instance.equals(instance);
    }
}
