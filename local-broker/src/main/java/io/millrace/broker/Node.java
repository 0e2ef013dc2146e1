package io.millrace.broker;

import java.nio.file.Path;

/** A running broker, wherever it runs. */
interface Node {
    /** The name of the log directory within {@link #directory}. */
    String DATA = "data";

    String bootstrapServers();

    Path directory();

    /** Returns once the broker has stopped and its files are gone. May be called again, from any thread. */
    void stop();
}
