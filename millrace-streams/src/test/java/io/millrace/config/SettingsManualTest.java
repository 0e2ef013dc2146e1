package io.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

class SettingsManualTest {
    /** The rows of the manual's tables, by the setting in their first cell. */
    private static Map<String, String> rows() throws IOException {
        return Files.readAllLines(Path.of("../docs/reference/settings.md")).stream()
                .filter(line -> line.startsWith("| `"))
                .collect(Collectors.toMap(line -> line.substring(3, line.indexOf('`', 3)), line -> line));
    }

    private static StreamsConfig config(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("application.id", "app");
        all.put("bootstrap.servers", "localhost:9092");
        return new StreamsConfig(all);
    }

    @Test
    void theManualNamesEverySettingAndNoOther() throws IOException {
        Set<String> names = new HashSet<>(StreamsConfig.configDef().names());
        names.addAll(MillraceSettings.names());

        assertThat(rows().keySet()).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void theManualGivesEachPlainDefault() throws IOException {
        Map<String, String> rows = rows();
        for (ConfigDef.ConfigKey key : StreamsConfig.configDef().configKeys().values()) {
            if (key.defaultValue instanceof Number || key.defaultValue instanceof Boolean) {
                assertThat(rows.get(key.name)).contains("` | " + key.defaultValue + " |");
            }
        }
    }

    @Test
    void theManualGivesTheReasonsThatTheLogGives() throws IOException {
        Map<String, String> rows = rows();

        assertThat(UnusedSettings.MEANINGLESS)
                .allSatisfy(setting -> assertThat(rows.get(setting.name())).contains(setting.reason()));
        assertThat(UnusedSettings.BUILD_TIME)
                .allSatisfy(setting -> assertThat(rows.get(setting.name())).contains(setting.remedy()));
    }

    @Test
    void aSettingWithoutEffectGetsOneLineIfItIsSet() {
        assertThat(UnusedSettings.warnings(config(Map.of("group.protocol", "classic")), Set.of()))
                .isEmpty();
        for (UnusedSettings.Meaningless setting : UnusedSettings.MEANINGLESS) {
            String value = Objects.requireNonNullElse(
                    setting.onlyValue(),
                    String.valueOf(StreamsConfig.configDef().defaultValues().get(setting.name())));
            assertThat(UnusedSettings.warnings(config(Map.of(setting.name(), value)), Set.of()))
                    .singleElement()
                    .asString()
                    .contains(setting.name(), setting.reason());
        }
    }

    @Test
    void aSettingThatTheBuilderNeverSawGetsOneLine() {
        StreamsConfig config = config(Map.of("topology.optimization", "all"));

        assertThat(UnusedSettings.warnings(config, Set.of()))
                .singleElement()
                .asString()
                .contains("build()");
        assertThat(UnusedSettings.warnings(config, Set.of("topology.optimization")))
                .isEmpty();
    }

    @Test
    void connectionSettingsReachEveryClient() {
        Map<String, String> settings = Map.of(
                "security.protocol", "SSL",
                "connections.max.idle.ms", "1",
                "request.timeout.ms", "2",
                "retry.backoff.ms", "3",
                "reconnect.backoff.max.ms", "4",
                "metadata.max.age.ms", "5",
                "metadata.recovery.strategy", "none",
                "metadata.recovery.rebootstrap.trigger.ms", "6",
                "metadata.cluster.check.enable", "false",
                "send.buffer.bytes", "7");
        StreamsConfig config = config(settings);

        assertThat(List.of(
                        config.getMainConsumerConfigs("app", "client", 1),
                        config.getRestoreConsumerConfigs("client"),
                        config.getProducerConfigs("client"),
                        config.getAdminConfigs("client")))
                .allSatisfy(client -> assertThat(client).containsAllEntriesOf(settings));
    }
}
