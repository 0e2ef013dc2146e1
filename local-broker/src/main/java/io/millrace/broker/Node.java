package io.millrace.broker;

/** A running broker, wherever it runs. */
interface Node {
    String bootstrapServers();

    /** Returns once the broker has stopped and its files are gone. May be called again, from any thread. */
    void stop();
}
