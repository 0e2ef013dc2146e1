package io.millrace.console.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, as a user of the page. Its checks wait until they hold. */
final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    /** Selenium warns that it has no bindings for the DevTools protocol, which these tests do not need. */
    private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

    private final ChromeDriver driver;

    Browser() {
        SELENIUM.setLevel(Level.SEVERE);
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    static boolean isInstalled() {
        return candidates("chromium").findAny().isPresent()
                && candidates("chromedriver").findAny().isPresent();
    }

    private static File onPath(String program) {
        return candidates(program).findFirst().orElseThrow();
    }

    private static Stream<File> candidates(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute);
    }

    void open(String address) {
        driver.get("about:blank");
        complaints();
        resize(1366, 800);
        prefer("light");
        driver.get(address);
    }

    /** Shortens the open page's pause between two questions, for a test that goes through many states. */
    void hurry() {
        driver.executeScript(
                "const later = setTimeout; window.setTimeout = (job, ms) => later(job, ms === 1000 ? 200 : ms)");
    }

    void back() {
        driver.navigate().back();
    }

    void reload() {
        driver.navigate().refresh();
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void prefer(String colourScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Of the visible elements that match. */
    List<String> texts(String selector) {
        List<?> found = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)",
                selector);
        return found.stream().map(String.class::cast).toList();
    }

    void sees(String selector, String... texts) {
        eventually(() -> assertThat(texts(selector)).contains(texts));
    }

    void seesExactly(String selector, String... texts) {
        eventually(() -> assertThat(texts(selector)).containsExactly(texts));
    }

    void seesPart(String selector, String part) {
        eventually(() -> assertThat(texts(selector)).anyMatch(text -> text.contains(part), "contains " + part));
    }

    /** By script: a pointer goes to a position, from which a new diagnosis may just have moved the element. */
    void press(String selector) {
        eventually(() -> assertThat(driver.executeScript("""
                        const element = document.querySelector(arguments[0]);
                        if (!element?.checkVisibility() || element.disabled) return false;
                        element.click();
                        return true;
                        """, selector))
                .as("can press " + selector)
                .isEqualTo(true));
    }

    /** Fills in a form in one call, where typing would take dozens. Selectors alternate with their fields' values. */
    void fill(List<String> selectorsAndValues) {
        driver.executeScript("""
                for (let i = 0; i < arguments[0].length; i += 2) {
                  const field = document.querySelector(arguments[0][i]);
                  field.value = arguments[0][i + 1];
                  field.dispatchEvent(new Event('change'));
                }
                """, selectorsAndValues);
    }

    void type(String selector, CharSequence... keys) {
        eventually(() -> {
            assertThat(texts(selector)).as(selector).isNotEmpty();
            driver.findElement(By.cssSelector(selector)).sendKeys(keys);
        });
    }

    /** Scripts that failed, and whatever broke the content security policy, since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource") || message.contains("/assets/"))
                .toList();
    }

    /** Leaves a picture in target/screenshots. */
    void photograph(String name) throws IOException {
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    static void eventually(Runnable check) {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                check.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
                    throw notYet;
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
