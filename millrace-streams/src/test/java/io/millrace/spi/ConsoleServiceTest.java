package io.millrace.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

class ConsoleServiceTest {
    private static StreamsConfig config(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("application.id", "app", "bootstrap.servers", "unused:1"));
        return new StreamsConfig(all);
    }

    @Test
    void withoutAPortNoConsoleIsLookedFor() {
        assertThat(ConsoleService.providerFor(config(Map.of()))).isEmpty();
    }

    @Test
    void aPortWithoutTheJarNamesTheDependency() {
        assertThatThrownBy(() -> ConsoleService.providerFor(config(Map.of("millrace.console.port", 7070))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("io.millrace:millrace-console");
    }

    @Test
    void whatIsNoPortIsRefused() {
        for (String port : List.of("-1", "65536", "7079-7070", "http")) {
            assertThatThrownBy(() -> config(Map.of("millrace.console.port", port)))
                    .hasMessageContaining("7070-7079");
        }
    }
}
