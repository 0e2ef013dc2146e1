package io.millrace.kafka;

/** What follows the name of a thread or an instance in the ids of its clients. */
public final class ClientNames {
    public static final String CONSUMER = "-consumer";
    public static final String RESTORE_CONSUMER = "-restore-consumer";
    public static final String GLOBAL_CONSUMER = "-global-consumer";
    public static final String PRODUCER = "-producer";
    public static final String COMMIT_PRODUCER = "-commit-producer";
    public static final String CHECKPOINT_CONSUMER = "-checkpoint" + RESTORE_CONSUMER;
    public static final String ADMIN = "-admin";

    private ClientNames() {}
}
