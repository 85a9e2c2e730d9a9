"""How right PIV's vectors are, and whether it knows."""

import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import halokit as hk

SIDE = 256
INNER = np.s_[16:-16, 16:-16]


def particle_pair(flow, *, seed=0, density=0.05, diameter=3, noise=2, shares=(-0.5, 0.5)):
    """Each particle is drawn at those shares of flow(x, y) from its place."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-16, SIDE + 16, (2, int(density * (SIDE + 32) ** 2)))
    peaks, (u, v), pixels = rng.uniform(100, 200, (x.size, 1)), flow(x, y), np.arange(SIDE)

    def profiles(places):
        return np.exp(-np.minimum(8 * ((pixels - places[:, None]) / diameter) ** 2, 50))

    return [(peaks * profiles(y + s * v)).T @ profiles(x + s * u) + rng.normal(20, noise, (SIDE, SIDE)) for s in shares]


def shear(rate):
    return lambda x, y: (2.3 + rate * (y - SIDE / 2), -1.6 + 0 * x)


def turbulence(seed):
    """Free of divergence, with a spectrum of power -3 down to eddies of about 24 pixels."""
    ky, kx = np.meshgrid(*[np.fft.fftfreq(SIDE)] * 2, indexing="ij")
    squares = kx**2 + ky**2
    stream = np.fft.fft2(np.random.default_rng(seed).normal(size=(SIDE, SIDE)))
    stream *= (squares + (2 / SIDE) ** 2) ** -1.5 * np.exp(-144 * squares)
    field = np.fft.ifft2(1j * np.array([ky, -kx]) * stream).real
    field *= 0.75 / np.hypot(*field).std()
    return lambda x, y: [ndimage.map_coordinates(part, [y, x], mode="grid-wrap") for part in field]


def errors(field, flow):
    u, v = flow(field.x, field.y)
    return np.hypot(field.u - u, field.v - v)


def test_small_eddies_are_resolved(device):
    flow = turbulence(1)
    frames = particle_pair(flow, density=0.07, diameter=2.5)
    field = hk.piv(*frames, (64, 32, 16, 16), device=device)
    assert errors(field, flow)[1:-1, 1:-1].mean() < 0.18 and (field.status == "ok").mean() > 0.99
    assert errors(hk.piv(*frames, (64, 32, 16, 16), dense=True, device=device), flow)[INNER].mean() < 0.075


@pytest.mark.parametrize(("options", "bound"), [({"noise": 20}, 0.2), ({"density": 0.01}, 0.1), ({}, 0.04)])
def test_a_dense_field_bears_noise_sparse_seeding_and_other_light(device, options, bound):
    a, b = particle_pair(shear(0.03), **options)
    relit = b * np.linspace(0.4, 1.2, SIDE) + np.linspace(0, 90, SIDE)[:, None]
    assert errors(hk.piv(a, relit, dense=True, device=device), shear(0.03))[INNER].mean() < bound


@pytest.mark.parametrize("dense", [False, True])
def test_strain_from_the_first_frame(device, dense):
    def stretch(x, y):
        return 3 + 0.05 * (x - 128) + 0.02 * (y - 128), -0.03 * (y - 128)

    field = hk.piv(*particle_pair(stretch, shares=(0, 1)), from_first=True, dense=dense, device=device)
    assert np.nanmedian(errors(field, stretch)) < 0.04
    derived = [*field.strain(), field.vorticity(), field.divergence()]
    assert_allclose(np.nanmedian(derived, axis=(1, 2)), [0.05, -0.03, 0.01, -0.02, 0.02], atol=5e-4)


@pytest.mark.parametrize("options", [{}, {"windows": (64, 32, 16, 16)}, {"dense": True}])
def test_two_thirds_of_the_errors_lie_within_the_uncertainty(device, options):
    shares = []
    for seed, (noise, rate, density) in enumerate(
        [(2, 0, 0.05), (5, 0.05, 0.02), (10, 0.08, 0.05), (20, 0, 0.05), (5, 0.02, 0.1), (10, 0.02, 0.015)]
    ):
        field = hk.piv(*particle_pair(shear(rate), seed=seed, noise=noise, density=density), device=device, **options)
        shares.append((errors(field, shear(rate)) < field.uncertainty)[field.status == "ok"].mean())
    assert 0.6 < np.mean(shares) < 0.76 and 0.5 < min(shares) <= max(shares) < 0.85


@pytest.mark.parametrize("windows", [(64, 32, 32), 32, (64, 32, 16, 16)])
def test_noise_is_not_ok(device, rng, windows):
    field = hk.piv(*rng.random((2, 512, 512)), windows, device=device)
    assert (field.status == "ok").mean() < 0.02
    assert_array_equal(np.isnan(field.uncertainty), field.status != "ok")


@pytest.mark.parametrize("pattern", ["challenge2001_A/*.tif", "exp1/*.bmp"])
def test_recordings_keep_their_vectors(device, pattern):
    paths = sorted(Path(os.environ.get("HALOKIT_DATA", "absent"), "piv").glob(pattern))
    if not paths:
        pytest.skip("HALOKIT_DATA has no recordings")
    frames = [np.asarray(pytest.importorskip("PIL.Image").open(path)) for path in paths]
    assert (hk.piv(*frames, device=device).status == "ok").mean() > 0.99


def test_limits_reject_a_peak_and_the_second_takes_its_place(device):
    a, b = particle_pair(lambda x, y: (6 + 0 * x, 0 * y))
    wall = particle_pair(shear(0), seed=1)[0]
    options = {"windows": 64, "limits": (2, 20, -20, 20), "dt": 0.5, "min_quality": 1, "device": device}
    for frame in (a, b):
        frame[96:160, 96:160] += 1.5 * wall[96:160, 96:160]
    field = hk.piv(a, b, **options)
    assert (field.status == "ok").all() and abs(field.raw_u[3, 3]) < 1
    assert_allclose(field.u, 12, atol=0.6)
    assert hk.piv(a, b, second_peak=False, **options).status[3, 3] == "outlier"
    for limits in [(2, 11, -20, 20), (2, 20, 1, 20)]:
        assert (hk.piv(a, b, second_peak=False, **options | {"limits": limits}).status == "outlier").all()


def test_a_high_pass_removes_a_still_background(device, rng):
    blotches = 4000 * ndimage.gaussian_filter(rng.normal(size=(SIDE, SIDE)), 6)
    a, b = np.array(particle_pair(shear(0))) + blotches
    assert np.sqrt(np.mean(errors(hk.piv(a, b, highpass=1.5, device=device), shear(0)) ** 2)) < 0.04
    assert (hk.piv(a, b, device=device).status == "ok").mean() < 0.1


def test_preparation_follows_its_formula(device):
    frames = np.array(particle_pair(shear(0.02)))
    frames[:, 40::50, 40::50] = 5000
    passed = frames - ndimage.gaussian_filter(frames, 3, mode="nearest", truncate=3, axes=(1, 2))
    capped = np.array([np.minimum(frame, frame.mean() + 2 * frame.std()) for frame in passed])
    field, expected = hk.piv(*frames, highpass=3, cap=2, device=device), hk.piv(*capped, device=device)
    assert_allclose([field.u, field.v], [expected.u, expected.v], atol=1e-3)


def test_a_vector_beside_a_mask_stands_where_its_data_is(device):
    def boundary_layer(x, y):
        return 0.1 * (y - 60), 0 * x

    mask = np.broadcast_to(np.arange(SIDE)[:, None] >= 60, (SIDE, SIDE))
    field = hk.piv(*particle_pair(boundary_layer), mask=mask, device=device)
    assert (field.status[3] == "ok").all() and (field.y[3] > 67).all()
    assert errors(field, boundary_layer)[3, 1:-1].max() < 0.15
    dense = hk.piv(*particle_pair(boundary_layer), mask=mask, dense=True, device=device)
    assert_array_equal(dense.status == "masked", ~mask)
    assert errors(dense, boundary_layer)[60:200, 16:-16].mean() < 0.05


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_pedestal_changes_nothing(device, dtype):
    frames = (np.array(particle_pair(shear(0))) / 150 + 1e6).astype(dtype)
    field = hk.piv(*frames, device=device)
    assert (field.status == "ok").all() and errors(field, shear(0)).max() < 0.1


@pytest.mark.parametrize("dense", [False, True])
def test_a_batch_gives_what_its_pairs_give(place, dense):
    pairs = np.array([particle_pair(shear(0.01 * seed), seed=seed) for seed in range(3)])[..., :90, :101]
    options = {"dense": dense, "y_up": True, "scale": 2}
    batch = hk.piv(place.put(pairs[:, 0]), place.put(pairs[:, 1]), **options)
    for index, pair in enumerate(pairs):
        alone = hk.piv(*pair, device="cpu", **options)
        assert_array_equal(batch.status[index], alone.status)
        for name in ("x", "y", "u", "v", "uncertainty"):
            assert_allclose(place.get(getattr(batch, name))[index], getattr(alone, name), atol=0.02)
        assert_allclose(place.get(batch.vorticity())[index], alone.vorticity(), atol=0.01)


def test_the_example_draws_a_vortex(tmp_path, monkeypatch, capsys):
    image = pytest.importorskip("PIL.Image")
    pytest.importorskip("matplotlib")
    paths = [tmp_path / name for name in ("a.tif", "b.tif", "figure.png")]
    for frame, path in zip(particle_pair(lambda x, y: ((y - 128) / 50, (128 - x) / 50)), paths, strict=False):
        image.fromarray(frame.astype(np.float32)).save(path)
    monkeypatch.setattr(sys, "argv", ["vorticity.py", *map(str, paths)])
    runpy.run_path(Path(__file__).parents[2] / "apps" / "examples" / "vorticity.py", run_name="__main__")
    assert "100.0% of 225" in capsys.readouterr().out
    red, _, blue = np.asarray(image.open(paths[2]))[200:500, 300:600, :3].mean((0, 1))
    assert red > 2 * blue  # It turns anticlockwise.


def test_a_field_is_saved_by_extension(tmp_path):
    mask = np.broadcast_to(np.arange(SIDE) >= 40, (200, SIDE))
    field = hk.piv(*np.array(particle_pair(shear(0.02)))[:, :200], mask=mask)
    for extension in ("csv", "txt", "vtk", "npz"):
        field.save(tmp_path / f"field.{extension}")
    with pytest.raises(ValueError, match="a field goes to"):
        field.save(tmp_path / "field.mat")
    with pytest.raises(OSError, match="does not exist"):
        field.save(tmp_path / "absent" / "field.npz")
    assert len(list(tmp_path.iterdir())) == 4
    rows = np.genfromtxt(tmp_path / "field.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    for name, array in np.load(tmp_path / "field.npz").items():
        assert_array_equal(array, getattr(field, name))
        assert_array_equal(*(part.ravel().astype("U7" if name == "status" else "f4") for part in (rows[name], array)))
    wanted = np.reshape([*field[:4], field.status == "outlier", field.status == "masked"], (6, -1))
    assert_allclose(np.loadtxt(tmp_path / "field.txt").T, wanted, rtol=1e-6)
    mesh = pytest.importorskip("meshio").read(tmp_path / "field.vtk")
    assert_allclose(np.hstack([mesh.points[:, :2], mesh.point_data["velocity"][:, :2]]).T, wanted[:4], rtol=1e-6)
    assert_allclose(mesh.point_data["uncertainty"].ravel(), field.uncertainty.ravel(), rtol=1e-6)
