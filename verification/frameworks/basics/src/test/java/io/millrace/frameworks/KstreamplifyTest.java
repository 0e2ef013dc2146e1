package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.michelin.kstreamplify.context.KafkaStreamsExecutionContext;
import com.michelin.kstreamplify.initializer.KafkaStreamsInitializer;
import com.michelin.kstreamplify.services.ProbeService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KstreamplifyTest {
    @Test
    void itsProbesAnswerWhileRebalancingRunningAndStopped(@TempDir Path state) {
        Cluster.createTopics("probed-lines", "probed-totals");
        var settings = new StreamsConfig(Map.of(
                "application.id", "probed", "bootstrap.servers", Cluster.address(), "state.dir", state.toString()));
        var streams = new KafkaStreams(
                Words.count(new StreamsBuilder(), "probed-lines", "probed-totals")
                        .build(),
                settings);
        var application = new KafkaStreamsInitializer() {
            @Override
            public KafkaStreams getKafkaStreams() {
                return streams;
            }
        };
        KafkaStreamsExecutionContext.setProperties(new Properties());
        List<Integer> whileRebalancing = new CopyOnWriteArrayList<>();
        streams.setStateListener((now, before) -> {
            if (now == KafkaStreams.State.REBALANCING) {
                whileRebalancing.add(ProbeService.readinessProbe(application).getStatus());
            }
        });

        try (streams) {
            streams.start();
            await().atMost(Cluster.PATIENCE)
                    .until(() -> ProbeService.readinessProbe(application).getStatus() == 200);
            assertThat(ProbeService.livenessProbe(application).getStatus()).isEqualTo(200);
        }

        assertThat(whileRebalancing).isNotEmpty().isSubsetOf(200, 204, 503);
        assertThat(ProbeService.readinessProbe(application).getStatus()).isEqualTo(503);
    }
}
