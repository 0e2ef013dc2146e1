package io.millrace.broker;

import java.nio.file.Path;

/** A running broker, wherever it runs. */
interface Node {
    String bootstrapServers();

    Path directory();

    /** Returns once the broker has stopped and its files are gone. May be called again, from any thread. */
    void stop();
}
