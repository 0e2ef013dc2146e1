package io.millrace.runtime.lifecycle;

/** A thread that an instance waits for as it closes, and that therefore must never wait for the close. */
public final class InstanceThread extends Thread {
    private final Object instance;

    public InstanceThread(Object instance, String name, Runnable body) {
        super(body, name);
        this.instance = instance;
        setDaemon(false);
    }

    public static boolean isCurrentOf(Object instance) {
        return Thread.currentThread() instanceof InstanceThread current && current.instance.equals(instance);
    }
}
