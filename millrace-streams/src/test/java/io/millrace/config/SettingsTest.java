package io.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.LogAndContinueExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailExceptionHandler;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String EXACTLY_ONCE = "processing.guarantee=exactly_once_v2";

    @Test
    void narrowestPrefixWins() {
        var config = config(
                "request.timeout.ms=1",
                "consumer.request.timeout.ms=2",
                "restore.consumer.request.timeout.ms=3",
                "admin.request.timeout.ms=4");

        assertThat(clients(config))
                .extracting(client -> client.get("request.timeout.ms"))
                .containsExactly("2", "3", "2", "1", "4");
    }

    @Test
    void clientSettingWithoutPrefixReachesOnlyClientsThatKnowIt() {
        assertThat(clients(config("linger.ms=5")))
                .extracting(client -> client.get("linger.ms"))
                .containsExactly(null, null, null, "5", null);
    }

    @Test
    void securityAndCustomSettingsReachEveryClientButOurOwnReachNone() {
        var jaas = new Password("module required;");
        Properties given = properties(
                "security.protocol=SASL_SSL",
                "ssl.key.password=hush",
                "schema.registry.url=registry",
                "millrace.state.heap.bytes=1",
                "num.stream.threads=2");
        given.put("sasl.jaas.config", jaas);

        assertThat(clients(new StreamsConfig(given)))
                .allSatisfy(client -> assertThat(client)
                        .containsEntry("security.protocol", "SASL_SSL")
                        .containsEntry("sasl.jaas.config", jaas)
                        .containsEntry("ssl.key.password", "hush")
                        .containsEntry("schema.registry.url", "registry")
                        .doesNotContainKeys("millrace.state.heap.bytes", "num.stream.threads"));
    }

    @Test
    void secretsAreNeitherAmongTheLoggedValuesNorInErrors() {
        assertThat(config("ssl.key.password=hush", "producer.sasl.jaas.config=hush")
                        .values()
                        .toString())
                .contains("application.id")
                .doesNotContain("hush");
        assertThatThrownBy(() -> config("millrace.password=hush"))
                .hasMessageContaining("millrace.password")
                .hasMessageNotContaining("hush");
    }

    @Test
    void onlyTheMainConsumerJoinsTheGroup() {
        var config = config(
                "group.id=other", "group.instance.id=host", "group.protocol=streams", "auto.offset.reset=latest");

        assertThat(config.getMainConsumerConfigs("app", "client", 2))
                .containsEntry("group.id", "app")
                .containsEntry("group.instance.id", "host-2")
                .containsEntry("group.protocol", "classic")
                .containsEntry("auto.offset.reset", "latest")
                .containsEntry("partition.assignment.strategy", "io.millrace.group.GroupAssignor");
        assertThat(clients(config).subList(1, 3))
                .allSatisfy(client -> assertThat(client)
                        .containsEntry("auto.offset.reset", "none")
                        .doesNotContainKeys("group.id", "group.instance.id"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "consumer.", "main.consumer.", "restore.consumer.", "global.consumer."})
    void noPrefixLetsAConsumerUndermineExactlyOnce(String prefix) {
        var config =
                config(EXACTLY_ONCE, prefix + "isolation.level=read_uncommitted", prefix + "enable.auto.commit=true");

        assertThat(clients(config).subList(0, 3))
                .allSatisfy(client -> assertThat(client)
                        .containsEntry("isolation.level", "read_committed")
                        .containsEntry("enable.auto.commit", "false"));
    }

    @Test
    void exactlyOnceCommitsOftenThroughAnIdempotentProducer() {
        var config = config(EXACTLY_ONCE, "producer.enable.idempotence=false", "transactional.id=mine");

        assertThat(config.getLong("commit.interval.ms")).isEqualTo(100);
        assertThat(config.getProducerConfigs("client"))
                .containsEntry("enable.idempotence", true)
                .containsEntry("transaction.timeout.ms", 10_000)
                .doesNotContainKey("transactional.id");
    }

    @Test
    void commitIntervalIsCheckedAgainstTheTimeoutThatTheProducerGets() {
        assertThat(config(EXACTLY_ONCE, "commit.interval.ms=20000", "transaction.timeout.ms=30000")
                        .getProducerConfigs("client"))
                .containsEntry("transaction.timeout.ms", "30000");
        assertThatThrownBy(() -> config(EXACTLY_ONCE, "commit.interval.ms=5000", "transaction.timeout.ms=4000"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("raise producer.transaction.timeout.ms");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bootstrap.servers= | at least one entry",
                "bootstrap.servers=a:1,,b:1 | no empty one",
                "application.server=host | host:port",
                "topology.optimization=all,none | 'all' alone",
                "topology.optimization=, | 'all' alone",
                "rack.aware.assignment.tags=zone | client.tag.",
                "admin.enable.metrics.push=false | Set enable.metrics.push=false",
                "millrace.state.native.bytes=0 | at least 1",
                "millrace.state.heap=1 | millrace.state.heap.bytes, millrace.state.native.bytes"
            },
            quoteCharacter = '"')
    void badSettingIsRefusedWithItsRemedy(String setting, String remedy) {
        assertThatThrownBy(() -> config(setting))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(remedy);
    }

    @Test
    void budgetsFollowTheHeapUnlessSet() {
        long heap = Runtime.getRuntime().maxMemory();
        var defaults = new MillraceSettings(config(EXACTLY_ONCE));
        var chosen = new MillraceSettings(
                config("millrace.state.heap.bytes=5", "millrace.state.native.bytes=6", "commit.interval.ms=30000"));

        assertThat(defaults.heapBytes()).isEqualTo(heap / 4);
        assertThat(defaults.nativeBytes()).isEqualTo(Math.max(64 << 20, heap / 8));
        assertThat(defaults.commitIntervalIsSet()).isFalse();
        assertThat(chosen.heapBytes()).isEqualTo(5);
        assertThat(chosen.nativeBytes()).isEqualTo(6);
        assertThat(chosen.commitIntervalIsSet()).isTrue();
    }

    @Test
    void olderNameCountsUnlessTheNewerIsSet() {
        String older = "default.deserialization.exception.handler=" + LogAndContinueExceptionHandler.class.getName();
        String newer = "deserialization.exception.handler=" + LogAndFailExceptionHandler.class.getName();

        assertThat(config(older).deserializationExceptionHandler()).isInstanceOf(LogAndContinueExceptionHandler.class);
        assertThat(config(older, newer).deserializationExceptionHandler())
                .isInstanceOf(LogAndFailExceptionHandler.class);
        assertThat(new MillraceSettings(config("cache.max.bytes.buffering=0")).cacheBytes())
                .isZero();
        assertThat(new MillraceSettings(config("cache.max.bytes.buffering=0", "statestore.cache.max.bytes=7"))
                        .cacheBytes())
                .isEqualTo(7);
    }

    @Test
    void onlyANamedTopologyOverridesTheApplication() {
        var application = config("max.task.idle.ms=1", "task.timeout.ms=2", "statestore.cache.max.bytes=3");
        Properties overrides =
                properties("max.task.idle.ms=4", "cache.max.bytes.buffering=5", "default.dsl.store=in_memory");
        var named = new TopologyConfig("orders", application, overrides);
        var unnamed = new TopologyConfig(null, application, overrides);

        assertThat(List.of(named.getTaskConfig().maxTaskIdleMs, named.taskTimeoutMs, named.cacheSize))
                .containsExactly(4L, 2L, 5L);
        assertThat(named.resolveDslStoreSuppliers()).contains(Materialized.StoreType.IN_MEMORY);
        assertThat(List.of(unnamed.maxTaskIdleMs, unnamed.taskTimeoutMs, unnamed.cacheSize))
                .containsExactly(1L, 2L, 3L);
        assertThat(unnamed.resolveDslStoreSuppliers()).isEmpty();
    }

    /** The main, restore and global consumers, the producer and the admin client. */
    private static List<Map<String, Object>> clients(StreamsConfig config) {
        return List.of(
                config.getMainConsumerConfigs("app", "client", 1),
                config.getRestoreConsumerConfigs("client"),
                config.getGlobalConsumerConfigs("client"),
                config.getProducerConfigs("client"),
                config.getAdminConfigs("client"));
    }

    private static StreamsConfig config(String... settings) {
        return new StreamsConfig(properties(settings));
    }

    private static Properties properties(String... settings) {
        var properties = new Properties();
        properties.put("application.id", "app");
        properties.put("bootstrap.servers", "localhost:9092");
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            properties.put(parts[0], parts[1]);
        }
        return properties;
    }
}
