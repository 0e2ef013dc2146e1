package io.millrace.conformance.release39;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OldClientsTest {
    private static final String API = "org.apache.kafka.streams.";
    private static final String REMEDY = "needs kafka-clients 4.1 or later, but the class path has 3.9";

    @ParameterizedTest
    @ValueSource(strings = {"StreamsBuilder", "Topology"})
    void definingATopologySaysWhatToChange(String entry) throws Exception {
        try (Release release = Release.millraceOnOldClients()) {
            assertThatThrownBy(() ->
                            release.loadClass(API + entry).getConstructor().newInstance())
                    .cause()
                    .hasMessageContaining(REMEDY);
        }
    }

    @Test
    void soDoesReadingTheSettings() throws Exception {
        Map<String, String> settings = Map.of("application.id", "old", "bootstrap.servers", "unused:1");
        try (Release release = Release.millraceOnOldClients()) {
            assertThatThrownBy(() -> release.loadClass(API + "StreamsConfig")
                            .getConstructor(Map.class)
                            .newInstance(settings))
                    .cause()
                    .hasMessageContaining(REMEDY);
        }
    }

    /** A framework may link the class before the application has defined anything. */
    @Test
    void theMainClassLinksSoThatItGetsThatFar() throws Exception {
        try (Release release = Release.millraceOnOldClients()) {
            assertThat(Class.forName(API + "KafkaStreams", true, release).getMethods())
                    .isNotEmpty();
        }
    }
}
