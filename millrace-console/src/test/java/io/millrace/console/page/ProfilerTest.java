package io.millrace.console.page;

import static io.millrace.console.page.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.spi.InstanceView;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProfilerTest {
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1);
    private final AtomicInteger looks = new AtomicInteger();
    private final InstanceView instance = (InstanceView) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {InstanceView.class}, (self, method, arguments) -> {
                looks.incrementAndGet();
                return List.of();
            });

    @AfterEach
    void stop() {
        executor.shutdownNow();
    }

    @Test
    void samplesOnlyAfterAQuestionAndStopsByItself() {
        Profiler profiler = new Profiler(instance, executor, Duration.ofMillis(100));
        assertThat(executor.getTaskCount()).isZero();
        assertThat(looks).hasValue(0);

        for (int visit = 0; visit < 2; visit++) {
            looks.set(0);
            eventually(() -> {
                profiler.profile();
                assertThat(looks).hasValueGreaterThan(10);
            });
            eventually(() -> assertThat(executor.getCompletedTaskCount()).isEqualTo(executor.getTaskCount()));
        }
    }
}
