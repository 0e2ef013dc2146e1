package io.millrace.support;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.kafka.streams.errors.StreamsException;

/** Says so if kafka-clients is too old, before a class of ours fails to link against it. */
public final class ClientsRelease {
    /** Goes by a class, since a repackaged jar may have lost its version. */
    private static final String NEW_IN_4_1 = "org.apache.kafka.clients.consumer.CloseOptions";

    private static final String UNKNOWN = "an older one";
    private static final boolean SUPPORTED = isSupported();

    private ClientsRelease() {}

    /** Throws unless the clients are of release 4.1 or later. */
    public static void require() {
        if (!SUPPORTED) {
            throw new StreamsException(
                    ("Millrace needs kafka-clients 4.1 or later, but the class path has %s. Raise the version of "
                                    + "org.apache.kafka:kafka-clients; with Spring Boot, that is the build property kafka.version.")
                            .formatted(version()));
        }
    }

    private static boolean isSupported() {
        try {
            Class.forName(NEW_IN_4_1, false, ClientsRelease.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    private static String version() {
        Properties build = new Properties();
        try (InputStream in = ClientsRelease.class.getResourceAsStream("/kafka/kafka-version.properties")) {
            if (in != null) {
                build.load(in);
            }
        } catch (IOException unreadable) {
            return UNKNOWN;
        }
        return build.getProperty("version", UNKNOWN);
    }
}
