package io.millrace.support;

/** Hash codes equal to those of Kafka Streams, because an application's partitioner may place records by them. */
public final class HashCodes {
    private static final long MODULUS = 0xFFFF_FFFFL;

    private HashCodes() {}

    public static int pair(long high, long low) {
        return (int) (((high << Integer.SIZE) | low) % MODULUS);
    }
}
