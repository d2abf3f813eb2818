import pytest

from daemon.config.loading import MAX_CONFIG_BYTES, load
from daemon.config.plan import plan_cameras, plan_switches
from daemon.errors import InputError

CLEAN = """site = "north-yard"
[mqtt]
url = "mqtt://127.0.0.1:1883"
[cameras.bay1]
url = "rtsp://127.0.0.1:8554/bay1"
[switches.021]
camera = "bay1"
poles = { A = [0.10, 0.20, 0.35, 0.34], B = [0.38, 0.20, 0.63, 0.34] }
"""
URL = 'url = "rtsp://127.0.0.1:8554/bay1"'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "site.toml").write_bytes(text.encode(encoding))
        return load(tmp_path / "site.toml", **options).settings

    return read


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('camera = "bay1"', 'camera = "bay2"', 'switches.021.camera: no camera "bay2"; did you mean "bay1"?'),
        ('camera = "bay1"', "", "switches.021.camera: missing; name the camera"),
        ('site = "north-yard"', "", "site: missing; add it"),
        ('site = "north-yard"', "site = 21", "site: put the value in quotes"),
        ("[mqtt]", "[mqqt]", 'mqqt: unknown key; did you mean "mqtt"?'),
        ("[mqtt]", "confirm = 2\n[mqtt]", 'confirm: unknown key; did you mean "confirm_s"?'),
        ("[mqtt]", 'stall_s = "5 s"\n[mqtt]', "stall_s: write a number"),
        ("[mqtt]", "stall_s = nan\n[mqtt]", "stall_s: must be"),
        ("[mqtt]", "invalid_after_s = 2\n[mqtt]", "questionable_after_s: must not be above invalid_after_s"),
        ("[mqtt]", "[http]\nlisten = 8470\n[mqtt]", "http.listen: write an address and a port"),
        (URL, f'{URL}\npassword = "x"', 'cameras.bay1.password: unknown key; did you mean "password_file"?'),
        (URL, f'{URL}\npassword_file = "gone"', "cameras.bay1.password_file: there is no such file"),
        (URL, f'{URL}\npassword_file = "site.toml"', "cameras.bay1.username: missing"),
        ("rtsp://", "rstp://", "cameras.bay1.url: start the URL with rtsp://"),
        (":8554", ":85x4", "cameras.bay1.url: write it as"),
        ("mqtt://", "", "mqtt.url: start the URL with mqtt://"),
        ("0.10, 0.20, 0.35, 0.34", "100, 200, 350, 340", "poles.A.region: use fractions of the frame"),
        ("0.10, 0.20, 0.35, 0.34", "0.5, 0.2, 0.1, 0.1", "poles.A.region: x0 must be less than x1"),
        ("0.10, 0.20, 0.35, 0.34", "0,1, 0,2, 0,3, 0,4", "poles.A.region: write a region as four numbers"),
        (
            "B =",
            "C = [0, 0, 1, 1], D = [0, 0, 1, 1], B =",
            "switches.021.poles: has too many entries; the limit is 3",
        ),
        ("poles =", "sweep = { a = [0, 0, 1, 1] }\npoles =", 'switches.021.sweep.a: no pole "a"'),
        ("poles =", 'kind = "earth"\npoles =', "switches.021.kind: must be 'disconnector' or 'earthing'"),
        ("switches.021", 'switches."Q1/A+"', """switches."Q1/A+": '/' is not allowed in an MQTT topic"""),
        ("switches.021", "switches.1号主变", "not valid TOML"),
        ("switches.021", "switches.89.1", "switches.89.1: unknown key"),
    ],
)
def test_a_wrong_file_gets_the_key_and_the_mend(read, old, new, message):
    with pytest.raises(InputError) as refusal:
        read(CLEAN.replace(old, new))
    assert "site.toml: " in str(refusal.value)
    assert message in str(refusal.value)


def test_a_file_from_notepad_reads_as_a_clean_one(read):
    assert read(CLEAN.replace("\n", "\r\n"), "utf-8-sig") == read(CLEAN)
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(CLEAN, "utf-16")


@pytest.mark.parametrize("name", ["021", "89-1", "1号主变", "NO", "..", "=1 & <b>"])
def test_names_stay_text(read, name):
    assert list(read(CLEAN.replace("switches.021", f'switches."{name}"')).switches) == [name]


def test_an_oversized_file_is_refused(read):
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN + "#" * MAX_CONFIG_BYTES)


@pytest.mark.parametrize(
    "url", ["rstp://u:SECRET@h/x", "rtsp://u:SECRET#1@h/x", "rtsp:/u:SECRET@h", "rtsp://u:SECRET"]
)
def test_a_wrong_url_is_never_quoted(read, url):
    with pytest.raises(InputError) as refusal:
        read(CLEAN.replace(URL, f'url = "{url}"'))
    assert "SECRET" not in str(refusal.value)


def test_paths_start_from_the_file_and_a_password_keeps_its_spaces(read, tmp_path):
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbf a b \r\n")
    settings = read(CLEAN.replace(URL, f'{URL}\nusername = "u"\npassword_file = "password"'))
    camera = settings.cameras["bay1"]
    assert (settings.data_dir, camera.login(camera.url)) == (tmp_path / "data", ("u", " a b "))
    assert " a b " not in repr(settings)


def test_queries_need_no_password_file(read):
    text = CLEAN.replace(URL, f'{URL}\nusername = "u"\npassword_file = "gone"')
    assert read(text, open_files=False).site == "north-yard"


def test_a_switch_overrides_the_site_and_a_slow_camera_stretches_both(read):
    text = "confirm_s = 2\nstall_s = 7\n" + CLEAN + "stall_s = 8\n"
    timers = plan_switches(read(text))["021"][0].timers
    assert (timers.confirm_s, timers.stall_s, timers.invalid_after_s) == (2, 8, 30)
    timers = plan_switches(read(text.replace(URL, f"{URL}\nperiod_s = 10")))["021"][0].timers
    assert (timers.questionable_after_s, timers.invalid_after_s) == (30, 60)


def test_a_pole_may_have_a_camera_and_a_sweep_of_its_own(read):
    own = '{ region = [0.1, 0.2, 0.3, 0.4], sweep = [0, 0, 1, 1], camera = "bay2" }'
    plans = plan_cameras(
        read(CLEAN.replace("[0.38, 0.20, 0.63, 0.34]", own) + '[cameras.bay2]\nurl = "b.mp4"')
    )
    assert {name: [pole.id.pole for pole in plan.poles] for name, plan in plans.items()} == {
        "bay1": ["A"],
        "bay2": ["B"],
    }
    assert plans["bay2"].poles[0].regions == ((0.1, 0.2, 0.3, 0.4), (0, 0, 1, 1))


@pytest.mark.parametrize("command", ["run", "check", "replay", "history"])
def test_every_command_exits_with_2(site, command):
    site.config.write_text(CLEAN.replace('camera = "bay1"', 'camera = "bay2"'))
    assert 'switches.021.camera: no camera "bay2"; did you mean "bay1"?' in site.run(command, status=2).stderr
