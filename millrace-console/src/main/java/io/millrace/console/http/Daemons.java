package io.millrace.console.http;

import java.util.concurrent.ThreadFactory;

/** Makes the console's threads. */
public final class Daemons {
    private Daemons() {}

    /** Their class loader is that of the application, where its serdes expect it. */
    public static ThreadFactory named(String name) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return body -> {
            Thread thread = new Thread(body, name);
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            return thread;
        };
    }
}
